"""Read the configuration file of `whodid reproduce`."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from whodid.core.errors import Place, WhodidError
from whodid.learn.features.template_files import LAYERS
from whodid.roles.feature_sets import load_set, named_set
from whodid.runtime.files import read_lines
from whodid.runtime.paths import FilePath, display_name

PARTS = ("table4", "table5", "table6", "figure3", "table7")
PAPERS_TRAINING = {"dropout": 0, "miss_cost": 0}  # plain conditional likelihood
_PATHS = ("train", "test", "dev", "raw_text", "spans")
_TRAINING = {
    "epochs": (int,),
    "l2": (int, float),
    "dropout": (int, float),
    "miss_cost": (int, float),
}


@dataclass(frozen=True, kw_only=True)
class Study:
    """One corpus, and what to run on it. docs/results.md describes each key."""

    name: str
    train: Path
    test: Path
    dev: Path | None = None
    raw_text: Path | None = None
    spans: Path | None = None
    predicted_columns: bool = False
    own_features: str | None = None
    clusters: int = 1000
    curve: tuple[int, ...] = ()
    seeds: tuple[int, ...] = (0,)
    parts: tuple[str, ...] = PARTS
    em: str = "plain"
    training: Mapping[str, float] = field(default_factory=PAPERS_TRAINING.copy, hash=False)
    caveat: str = ""

    @property
    def files(self) -> list[Path]:
        is_file = self.own_features and named_set(self.own_features) is None
        templates = [Path(self.own_features or "")] if is_file else []
        return [path for name in _PATHS if (path := getattr(self, name))] + templates


def _is_list_of(kind: type, value: Any) -> bool:
    return type(value) is list and all(type(item) is kind for item in value)


_KINDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    **dict.fromkeys((*_PATHS, "own_features", "caveat"), ("a string", lambda v: type(v) is str)),
    "predicted_columns": ("true or false", lambda v: type(v) is bool),
    "clusters": ("a whole number", lambda v: type(v) is int),
    "curve": ("a list of sizes", lambda v: _is_list_of(int, v) and min(v, default=1) > 0),
    "seeds": (
        "a list of different whole numbers",
        lambda v: _is_list_of(int, v) and 0 < len(v) == len(set(v)),
    ),
    "parts": (
        f"a list out of {', '.join(PARTS)}",
        lambda v: _is_list_of(str, v) and set(v) <= set(PARTS),
    ),
    "em": ("plain, viterbi or soft", lambda v: v in ("plain", "viterbi", "soft")),
    "training": (
        f"a table of numbers for {', '.join(_TRAINING)}",
        lambda v: type(v) is dict and all(type(v[key]) in _TRAINING.get(key, ()) for key in v),
    ),
}


def read_studies(path: FilePath, data: FilePath | None, only: list[str]) -> list[Study]:
    """Read one study for each corpus, or for those in `only`.

    Top-level keys apply to every corpus. Paths are relative to `data`, or else to the file's
    folder.
    """
    place = Place(display_name(path))
    try:
        shared = tomllib.loads("\n".join(line for _, line in read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WhodidError(f"this is not TOML ({error})", "Correct it", place) from None
    corpora = shared.pop("corpora", None)
    if type(corpora) is not dict or not corpora or not _is_list_of(dict, list(corpora.values())):
        raise WhodidError("it names no corpus", "Add a table such as [corpora.en]", place)
    if unknown := [name for name in only if name not in corpora]:
        raise WhodidError(
            f"it has no corpus {unknown[0]!r}", f"Choose from {', '.join(corpora)}", place
        )
    root = Path(path).parent if data is None else Path(data)
    return [_study(name, _merged(shared, corpora[name]), root, place) for name in only or corpora]


def _merged(shared: dict[str, Any], corpus: dict[str, Any]) -> dict[str, Any]:
    tables = PAPERS_TRAINING, shared.get("training", {}), corpus.get("training", {})
    wrong = [table for table in tables if type(table) is not dict]
    return shared | corpus | {"training": wrong[0] if wrong else tables[0] | tables[1] | tables[2]}


def _study(name: str, keys: dict[str, Any], root: Path, place: Place) -> Study:
    if not name.replace("-", "").replace("_", "").isalnum():
        raise WhodidError(f"{name!r} cannot name a corpus", "Use letters, digits, - and _", place)
    for key, value in keys.items():
        if key not in _KINDS:
            raise WhodidError(
                f"{name} has the unknown key {key!r}", f"Choose from {', '.join(_KINDS)}", place
            )
        if not _KINDS[key][1](value):
            raise WhodidError(f"{name}'s {key} is {value!r}", f"Make it {_KINDS[key][0]}", place)
    values: dict[str, Any] = {
        key: tuple(value) if type(value) is list else value for key, value in keys.items()
    }
    for key in _PATHS:
        if key in values:
            values[key] = (root / Path(values[key]).expanduser()).resolve()
            if not values[key].is_file():
                raise WhodidError(
                    f"{name}'s {key} file, {values[key]}, does not exist",
                    "Correct the path, give `data`, or choose other corpora with `only`",
                    place,
                )
        elif key in ("train", "test"):
            raise WhodidError(f"{name} has no {key} file", f'Add {key} = "PATH"', place)
    if (features := values.get("own_features")) and named_set(features) is None:
        values["own_features"] = str((root / Path(features).expanduser()).resolve())
        # Loading the set here makes a bad file fail now, and not hours later.
        load_set(values["own_features"], frozenset(LAYERS))
    return Study(name=name, **values)
