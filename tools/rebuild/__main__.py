"""Rebuild the ready models from the folder that WHODID_DATA names.

make models                                  # every stage that is not up to date
make models ARGS="--list"                    # what each stage needs, and whether it is done
make models ARGS="package-english-large"     # one stage, and those that it needs
"""

import argparse
import os
from pathlib import Path

from rebuild.running import Build
from rebuild.stages import STAGES


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stages", nargs="*", help="by default, all of them")
    parser.add_argument("--work", type=Path, default=Path("build/rebuild"), help="for the results")
    parser.add_argument("--jobs", type=int, default=2, help="how many stages run at once")
    parser.add_argument("--list", action="store_true", help="list the stages, and run none")
    parser.add_argument(
        "--take",
        action="append",
        default=[],
        metavar="STAGE=MODEL",
        help="take the model in this folder as the stage's result, and do not train it",
    )
    options = parser.parse_args()
    if "WHODID_DATA" not in os.environ:
        parser.error("set WHODID_DATA to the folder of public corpora that docs/data.md describes")
    # Each process takes one core, since the stages and their parts run side by side.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    taken = dict(pair.partition("=")[::2] for pair in options.take)
    names = [stage.name for stage in STAGES]
    if unknown := {*options.stages, *taken} - set(names):
        parser.error(f"there is no stage {min(unknown)!r}; --list shows them")
    build = Build(STAGES, options.work, {name: Path(model) for name, model in taken.items()})
    if options.list:
        for stage in STAGES:
            state = "done" if build.is_done(stage.name) else "to do"
            print(f"{stage.name:28}{state:8}{' '.join(stage.needs)}")
    else:
        build.run(options.stages or names, options.jobs)


if __name__ == "__main__":
    main()
