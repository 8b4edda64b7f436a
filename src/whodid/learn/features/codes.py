"""The integer codes that describe an atom, such as `pos(head(a))`, to the kernels."""

# An atom is a row of codes: indices into these tuples, into `Tokens.values` and `Tokens.steps`.
KINDS = (
    *("word", "bias", "sentence_length", "side", "distance", "binned_distance", "offset"),
    *("kinship", "morph_item", "continuity", "path_length", "path_grams"),
    *("seq", "set", "collapsed", "each", "count", "repeats"),
)
WORD, BIAS, SENTENCE_LENGTH, SIDE, DISTANCE, BINNED_DISTANCE, OFFSET = range(7)
KINSHIP, MORPH_ITEM, CONTINUITY, PATH_LENGTH, PATH_GRAMS = range(7, 12)
SEQ, SET, COLLAPSED, EACH, COUNT, REPEATS = range(12, 18)
LISTINGS = ("span", "between", "path", "arcs", "children", "inner_children")
SPAN, BETWEEN, PATH, ARCS, CHILDREN, INNER_CHILDREN = range(6)
ANCHORS = ("p", "a", "lca", "root")
LCA = 2
POSITION_FIELDS = 7  # an anchor, then steps until a -1
KIND, COLUMN, TAG_COLUMN, LISTING, DIRECTED, FROM, TO = 0, 1, 2, 3, 4, 5, 5 + POSITION_FIELDS

BINS = (2, 5, 10, 20, 30, 40)
OFFSET_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)
HIGHEST_COUNT = 4
