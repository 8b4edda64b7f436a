import pytest

from whodid import WhodidError
from whodid.learn.features.template_files import built_in, read_templates
from whodid.learn.features.templates import parse_template
from whodid.roles.feature_sets import FACTORS, load_set

WORD_LAYERS = frozenset({"lemma", "pos", "morph", "clusters"})
EVERY_LAYER = WORD_LAYERS | {"tree", "label"}


@pytest.mark.parametrize(
    "name, layers, roles, senses",
    [
        ("coarse", EVERY_LAYER, 127, 11),
        ("coarse", WORD_LAYERS, 40, 3),
        ("coarse", WORD_LAYERS - {"clusters"}, 31, 3),
        ("coarse", WORD_LAYERS - {"morph"}, 30, 2),  # the rows of the paper's Table 6
        ("coarse", frozenset({"lemma", "clusters"}), 23, 1),
        ("coarse", frozenset({"clusters"}), 21, 1),
        ("bjorkelund", EVERY_LAYER, 31, 11),
        ("bjorkelund", WORD_LAYERS, 8, 3),
        ("bjorkelund-de", EVERY_LAYER, 29, 10),
        ("bjorkelund-en", EVERY_LAYER, 37, 15),
        ("bjorkelund-es", EVERY_LAYER, 24, 6),
        ("bjorkelund-zh", EVERY_LAYER, 28, 15),
        ("zhao-ca", EVERY_LAYER, 47, 8),
    ],
)
def test_named_sets_have_their_published_sizes(name, layers, roles, senses):
    found = built_in(name, layers, FACTORS)
    assert (len(found["role"]), len(found["sense"])) == (roles, senses)
    assert found["role"] == found["link"] == found["role-link"]


def test_the_papers_names_work():
    assert load_set("IG_C", EVERY_LAYER) == load_set("coarse", EVERY_LAYER)
    with pytest.raises(WhodidError, match="neither a feature set nor a file"):
        load_set("corse", EVERY_LAYER)


@pytest.mark.parametrize(
    "text, layers, needs",
    [
        ("form(prev(a)) + side", EVERY_LAYER, set()),
        ("pos(head(p))", EVERY_LAYER, {"pos", "tree"}),
        ("cluster5(low_verb(a))", EVERY_LAYER, {"clusters", "tree", "pos"}),
        ("base(prev_unlike(a))", EVERY_LAYER, {"lemma", "pos"}),
        ("base(prev_unlike(a))", frozenset(), set()),
    ],
)
def test_a_template_knows_its_layers(text, layers, needs):
    assert parse_template(text).requires(layers) == needs


def test_spacing_and_saving_habits_do_not_matter(tmp_path):
    clean, messy = tmp_path / "clean.txt", tmp_path / "messy.txt"
    clean.write_text("pos(p) + side\npos(a) + side\n[sense]\nform(p)\n")
    messy.write_bytes(b"\xef\xbb\xbf {pos( p )|pos(a)}+side # both\r\n\r\n[ sense ]\r\n\tform(p)")
    assert read_templates(messy, WORD_LAYERS, FACTORS) == read_templates(
        clean, WORD_LAYERS, FACTORS
    )


@pytest.mark.parametrize(
    "line, message",
    [
        ("pos(head(p))", "needs the layer 'tree'.*`syntax`"),
        ("lema(p)", "nearest name is lemma"),
        ("pos(hed(p))", "nearest name is head"),
        ("pos(p", "not a template"),
        ("pos(p) side", "not a template"),
        ("pos(span(p))", "takes 2"),
        ("set(pos(a))", "needs a list"),
        ("direction(a)", "only a path"),
        ("__import__('os').getcwd()", "not a template"),
        ("[roles]", "not a kind of factor"),
        ("side if trees", "not a layer"),
        ("morph_item(p) + morph_item(a) + morph_item(next(a))", "several values"),
        ("pos(" + "next(" * 6 + "a" + ")" * 7, "5 steps"),
        ("(" * 300 + "side" + ")" * 300, "limit"),
        (" + ".join(["{pos|form|lemma|lower}({p|a})"] * 4), "2,000"),
        ("side" + "{|}" * 100, "2,000"),
    ],
)
def test_a_bad_line_gets_place_cause_and_remedy(line, message, tmp_path):
    path = tmp_path / "roles.txt"
    path.write_text(f"side\n\n{line}\n")
    with pytest.raises(WhodidError, match=rf"roles\.txt:3: .*{message}"):
        read_templates(path, WORD_LAYERS, FACTORS)
