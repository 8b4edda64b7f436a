"""Small corpora in each format. In the tabbed ones, a space here stands for a tab."""

import json


def tabbed(text):
    lines = text.lstrip("\n").split("\n")
    return "\n".join(x if x.startswith("#") else x.replace(" ", "\t") for x in lines) + "\n"


ENGLISH = tabbed("""
# newdoc id = lamps
# text = We'll turn # off
1-2 We'll _ _ _ _ _ _ _ _ _ _
1 We we PRON PRP Case=Nom 3 nsubj 3:nsubj _ _ ARG0
2 'll will AUX MD _ 3 aux 3:aux _ _ ARGM-MOD
3 turn turn VERB VB _ 0 root 0:root _ turn_off.01 V
3.1 turn turn VERB VB _ _ _ 3:conj _ _ _
4 # # SYM NN _ 3 obj 3:obj SpaceAfter=No _ ARG1
5 off off ADP RP _ 3 compound:prt 3:compound:prt _ _ C-V

1 _ _ SYM NFP _ 0 root 0:root _ _
""")

MULTILINGUAL = tabbed("""
1 Ja ja INTJ ITJ _ 0 root _ _

1 Eulen Eule NOUN NN Number=Plur 2 nsubj _ _ A0
2 jagen jagen VERB VVFIN _ 0 root Y hunt.01 _
""")

FINNISH = tabbed("""
# doc-name: pöllöt
1 Niin niin ADV Adv _ 0 root _ _

1 Pöllö pöllö NOUN N Case=Nom 2 nsubj 2:PBArg_0|2:nsubj _
2 lentää lentää VERB V _ 0 root _ PBSENSE=lentää.1|SpaceAfter=No
""")

PLAIN = tabbed("""
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC
# sent_id = a
1 Hello hello INTJ UH _ 0 root _ _

# sent_id = b
1 Owls owl NOUN NNS Number=Plur 2 nsubj _ _
2 hunt hunt VERB VBP _ 0 root _ _
3 mice mouse NOUN NNS Number=Plur 2 obj _ _
""")

STANDOFF = tabbed("""
# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS
# sent_id = b
1 _ _ _
2 hunt.01 A0:1|A1:3 A0:1-1|A1:3-3
3 _ _ _

# sent_id = a
1 _ _ _
""")

CONLL09 = tabbed("""
1 Cats cat cats NNS NNP _ _ 2 0 SBJ ROOT _ _ A0|A1
2 wash wash wash VBP NN _ _ 0 0 ROOT ROOT Y wash.01 V

1 Yes yes yes UH UH _ _ 0 0 ROOT ROOT _ _
""")

BLIND09 = tabbed("""
1 Yes yes yes UH UH _ _ _ _ _ _ _

1 Cats cat cat NNS NNS _ _ _ _ _ _ _
2 wash wash wash VBP VBP _ _ _ _ _ _ Y
""")

CONLL08 = tabbed("""
1 Ice-cold ice-cold JJ JJ Ice ice NN 3 HMOD _ _
2 _ _ _ _ - - HYPH 1 HYPH _ _
3 _ _ _ _ cold cold JJ 4 NMOD _ A0|A1
4 rinses rinse NNS VBZ rinses rinse VBZ 0 ROOT rinse.01 SU
""")

PROPS = """\
-     (A1*
-     *)
turn  (V*)
-     (C-A1(A2*))
-     (C-V*)

-

"""

FULL05 = """\
#     *  NN   (S1(S(NP*)  -   -     (A0*)
hums  *  VBZ  (VP*)))     01  hum   (V*)

"""

PROPBANK = """\
a/b.xml  0  0  Owls  NNS  (TOP(S(NP*)  -     -            (ARG0*)
a/b.xml  0  1  take  VBP  (VP*         take  take_off.07  (V*
a/b.xml  0  2  off   RP   *)))         -     -            *)

"""

ONTONOTES = """\
#begin document (owls); part 000
owls  0  0  Owls  NNS  (TOP(S(NP*)  owl   -   1  Ann  (NORP)  (ARG0*)  (4)
owls  0  1  hunt  VBP  (VP*)))      hunt  01  -  Ann  *       (V*)     -

#end document
#begin document (owls); part 001
owls  1  0  Yes  UH  (TOP*)  -  -  -  Bo  *  -

#end document
"""

JSONL = (
    '{"id": 7, "text": "Owls  hunt mice.", "start": 4, "end": 20, '
    '"words": ["Owls", "hunt", "mice", "."], "heads": [1, null, 1, 1], "frames": [{"predicate": '
    '{"index": 1, "text": "hunt", "start": 10, "end": 14, "sense": "hunt.01", "voice": "active"}, '
    '"arguments": [{"role": "ARG1", "head": 2, "span": [2, 3], "text": "mice", "start": 15, '
    '"end": 19, "probability": 0.5, "description": "prey", "note": "sure"}], "by": "model"}]}\n'
)

# name: (format, text)
SAMPLES = {
    "english.conllu": ("conllu", ENGLISH),
    "multilingual.conllu": ("conllu", MULTILINGUAL),
    "finnish.conllu": ("conllu", FINNISH),
    "plain.conllu": ("conllu", PLAIN),
    "standoff.conllup": ("conllup", STANDOFF),
    "gold.conll09": ("conll09", CONLL09),
    "blind.conll09": ("conll09", BLIND09),
    "gold.conll08": ("conll08", CONLL08),
    "gold.props": ("conll05", PROPS),
    "full.conll05": ("conll05", FULL05),
    "propbank.gold_conll": ("conll12", PROPBANK),
    "ontonotes.v4_gold_conll": ("conll12", ONTONOTES),
    "owls.jsonl": ("jsonl", JSONL),
}
ALLENNLP = [
    {
        "verbs": [
            {"verb": "hunt", "description": "", "tags": ["B-ARG0", "B-V", "B-ARG1", "I-ARG1"]}
        ],
        "words": ["Owls", "hunt", "small", "mice"],
    },
    {"verbs": [], "words": ["}"]},
]
# As other tools write them.
DIALECTS = {
    "russian.conllu": (
        "conllu",
        tabbed("""
1 Совы сова NOUN _ _ 2 nsubj 2:nsubj PBARG=2:PBArg_0
2 ловят ловить VERB _ _ 0 root 0:root PBSENSE=ловить.1
3 мышей мышь NOUN _ _ 2 obj 2:obj SpaceAfter=No|PBARG=PBArg_1
"""),
    ),
    "supar.conllu": (
        "conllu",
        tabbed("""
1 Old old _ _ _ _ _ 3:B-A0|5:B-A0 _
2 owls owl _ _ _ _ _ 3:I-A0|5:I-A0 _
3 want want _ _ _ _ _ 0:[prd] _
4 to to _ _ _ _ _ 3:B-A1 _
5 sleep sleep _ _ _ _ _ 3:I-A1|0:[prd] _
"""),
    ),
    "supar-heads.conllu": (
        "conllu",
        tabbed(
            "1 Owls _ _ _ _ _ _ 2:A0 _\n2 hunt _ _ _ _ _ _ 0:[prd] _\n3 mice _ _ _ _ _ _ 2:A1 _\n"
        ),
    ),
    "heads-br.conll": (
        "conll05",
        tabbed("""
1 Corujas coruja N F|P 2 SUBJ (FCL(NP*) - (A0*)
2 caçam caçar V-FIN PR|3P 0 STA (VP*) caçar *
3 ratos rato N M|P 2 ACC (NP*)) - (A1*)
"""),
    ),
    "spans-br.conll": (
        "conll05",
        """\
1  As       o       ART    F|P    (S*  (FCL*  (FCL(NP*  -   -       (A0*
2  corujas  coruja  N      F|P    *    *      *)        -   -       *)
3  dormem   dormir  V-FIN  PR|3P  *)   *)     (VP*))    01  dormir  (V*)

1  Sim  sim  ADV  -  *  *  (ADVP*)  -  -  *

""",
    ),
    "starless.props": ("conll05", "-     (A0)\nhunt  (V)\n-     (A1)\n\n"),
    "dkpro.conll": (
        "conll12",
        """\
#begin document (barn); part 000
barn  0  0  Owls   NNS  -  owl    -         -  -  *  (A0)  (A0)  -
barn  0  1  hunt   VBP  -  hunt   hunt.01   -  -  *  (V*)  (V*)  -
barn  0  2  sleep  VBP  -  sleep  sleep.01  -  -  *  (V*)  (V*)  -

#end document
""",
    ),
    **{
        name: (
            "conllu",
            tabbed(f"""
1 Eulen Eule NOUN NN _ {verb} nsubj _ _ A0
{verb} jagen jagen VERB VVFIN _ {root} ROOT Y hunt.01 _
{last} Mäuse Maus NOUN NN _ {verb} obj _ _ A1
"""),
        )
        for name, verb, root, last in [("own-head.conll", 2, 2, 3), ("gaps.conll", 4, 0, 7)]
    },
    "deep.txt": (
        "deepsrl",
        """\
2 Old owls want to sleep ||| B-A0 I-A0 B-V B-A1 I-A1
4 Old owls want to sleep ||| B-A0 I-A0 O O B-V
2 Old owls want to sleep ||| B-A0 I-A0 B-V B-A1 I-A1
""",
    ),
    "lsgn.jsonlines": (
        "jsonl",
        '{"doc_key": "barn", "sentences": [["Yes"], ["Old", "owls", "want", "to", "sleep"]], '
        '"srl": [[], [[5, 1, 2, "A0"], [3, 1, 2, "A0"], [3, 3, 3, "V"], [3, 4, 5, "A1"]]]}\n',
    ),
    "allennlp.jsonl": ("jsonl", "".join(json.dumps(result) + "\n" for result in ALLENNLP)),
    "indented.json": ("jsonl", "".join(json.dumps(x, indent=2) + "\n" for x in ALLENNLP)),
    "listed.json": ("jsonl", json.dumps(ALLENNLP)),
    "owls.bio": (
        "bio",
        tabbed("Owls - B-ARG0\npick pick_up.04 B-V\nmice - O\nup - B-C-V\n\nYes -\n"),
    ),
}
# What our other parsers read, by the names that fuzz/parsers.py gives them.
OTHERS = {
    "owls.ptb": (
        "ptb",
        "( (S (NP-SBJ-1 (NNS Owls))\n  (VP (VBP hunt) (NP (-NONE- *T*-1)))))\n(TOP (UH Yes))\n",
    ),
    "owls.sheet": (
        "worksheet",
        "roles: ARG0 ARG1\n\nstatus: done\nsentence: Owls hunt mice\n"
        'frame: [ARG0 *Owls] [V=hunt.01 hunt] {ARG1 mice}\ndata: {"id": 1}\n',
    ),
    "owls.txt": (
        "text",
        "Dr. Brown's owls can't hunt (see www.example.org).\n\n- “They sleep,” she said.\n",
    ),
    "texts.jsonl": (
        "jsonl",
        '{"id": 1, "text": "Owls hunt. Mice hide."}\n{"id": "b", "text": ""}\n',
    ),
    "owls.paths": ("paths", "00\tthe\t9\n010\towls\t2\n011\tpöllöt\t2\n"),
    "owls.links": ("links", "0-0 1-2 2?1\n0-1\n"),
    "templates.txt": (
        "templates",
        "# roles\n[role, link]\n{pos|lemma}({p|a}) + side\nword(a) + distance\n[sense]\nlemma(p)\n",
    ),
    "phrases.txt": ("phrase-templates", "bias\ntype + {lemma|position}\n"),
    "heads.txt": ("head-rules", "punctuation , .\nADJP|JJP left NNS JJ\n* right\n"),
    "voice.txt": ("voice", "$be = be was\npassive: $be !/V*... [/VBN]\n"),
    "roles.tsv": ("role-map", "Agent\tARG0\nTheme\tARG1\n"),
}


def roles(sentence):
    """Each frame as (index, sense, [(role, head or span)])."""
    return [
        (f.predicate.index, f.predicate.sense, [(a.role, a.span or a.head) for a in f.arguments])
        for f in sentence.frames
    ]
