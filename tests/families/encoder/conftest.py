from itertools import product

import pytest

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.families.encoder.recipe import EncoderRecipe
from whodid.formats.propbank import Alias, Role, Roleset
from whodid.roles.recipe import Run
from whodid.roles.rolesets import Rolesets
from whodid.roles.training_data import TrainingData

NOUNS = ("cook", "owl", "clerk", "lamp", "jar")
VERBS = {"opened": "open", "lifted": "lift", "turned": "turn"}


def _clause(agent, verb, thing, *, passive=False, particle=False):
    if passive:
        words = ("The", thing, "was", verb, "by", "the", agent, ".")
        tags, heads = "DET NOUN AUX VERB ADP DET NOUN PUNCT", (1, 3, 3, None, 6, 6, 3, 3)
        index, arguments = 3, [("ARG1", 1, (0, 2)), ("ARG0", 6, (4, 7))]
    else:
        words = ("The", agent, verb, "the", thing, "off" if particle else "today", ".")
        tags, heads = "DET NOUN VERB DET NOUN ADV PUNCT", (1, 2, None, 4, 2, 2, 2)
        index, arguments = 2, [("ARG0", 1, (0, 2)), ("ARG1", 4, (3, 5))]
    lemma = VERBS[verb]
    sense, particles = (f"{lemma}_off.02", (5,)) if particle else (f"{lemma}.01", ())
    frame = Frame(
        Predicate(index, sense=sense, lemma=lemma, particles=particles),
        tuple(Argument(role, head=head, span=span) for role, head, span in arguments),
    )
    return Sentence(words, tags=tags.split(), heads=heads, frames=(frame,))


@pytest.fixture(scope="session")
def corpus():
    """Active, passive and phrasal clauses, one with a nominal predicate, and one with none."""
    sentences = [
        _clause(agent, verb, thing, passive=passive)
        for agent, verb, thing, passive in product(NOUNS[:3], VERBS, NOUNS[3:], (False, True))
    ]
    sentences += [_clause(a, "turned", t, particle=True) for a, t in product(NOUNS[:3], NOUNS[3:])]
    nominal = Frame(
        Predicate(1, sense="approve.01", lemma="approval"), (Argument("ARG0", head=0, span=(0, 1)),)
    )
    sentences += [Sentence(("Her", "approval"), tags=("PRON", "NOUN"), frames=(nominal,))] * 10
    return sentences + [Sentence(("The", "jar", "was", "off", "today", "."), frames=())] * 2


@pytest.fixture(scope="session")
def rolesets():
    roles = Role("0", "PAG", "doer"), Role("1", "PPT", "thing affected")
    senses = {"open.01": "open", "turn.01": "turn", "turn_off.02": "turn_off", "push.03": "push"}
    return Rolesets(Roleset(s, "", (Alias(alias, "v"),), roles) for s, alias in senses.items())


@pytest.fixture(scope="session")
def tokenizer():
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
    words = [*NOUNS, *VERBS.values(), "##ed", "##s", "[", "]", "'", "sep", "."]
    words += ["the", "was", "by", "off", "today", "her", "approval", "push"]
    pieces = {piece: i for i, piece in enumerate(special + words)}
    tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="[UNK]"))
    tokenizer.add_special_tokens(special)
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return tokenizer


@pytest.fixture(scope="session")
def torch():
    for package in ("onnx", "transformers"):
        pytest.importorskip(package, reason="needs the encoder extra")
    return pytest.importorskip("torch", reason="needs the encoder extra")


@pytest.fixture(scope="session")
def encoder(torch, tokenizer, tmp_path_factory):
    """The folder of a tiny random BERT, whose window holds 46 pieces."""
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    config = transformers.BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=48,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]")
    wrapped.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def train(encoder):
    """Tunes on what it trains on."""

    def train(sentences, *, rolesets=None, layers=None, latent_tree=False, **options):
        options = {"encoder": encoder, "epochs": 12} | options
        syntax = "joint" if latent_tree else "none"
        recipe = EncoderRecipe(syntax=syntax, encoder_layers=layers, **options)
        data = TrainingData(list(sentences), list(sentences), rolesets)
        (labeller,) = recipe.train(data, Run(threads=1)).stages
        return labeller

    return train


@pytest.fixture(scope="session")
def labeller(train, corpus, rolesets):
    return train(corpus, rolesets=rolesets, epochs=30, layers=1)
