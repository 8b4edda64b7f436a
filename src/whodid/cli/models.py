"""The `whodid models` and `whodid download` commands."""

import json
import logging
from typing import Annotated, Any

import typer

from whodid.runtime.files import write_text


def models(
    *, as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False
) -> None:
    """List the ready models, and whether each is on this machine."""
    from whodid.models import ready
    from whodid.models.loading import is_downloaded

    entries: list[dict[str, Any]] = [
        entry | {"downloaded": is_downloaded(ready.bundled(entry["name"]))}
        for entry in ready.catalogue()
    ]
    with write_text("-") as out:
        if as_json:
            print(json.dumps(entries, indent=2), file=out)
            return
        for entry in entries:
            size = f"{entry['megabytes']} MB, and {entry['download_megabytes']} MB to download"
            scores = ", ".join(f"{f1} on {corpus}" for corpus, f1 in entry["scores"].items())
            languages = (
                "about a hundred" if code == "mul" else code for code in entry["languages"]
            )
            lines = {
                "Languages": ", ".join(languages),
                "Size": size if entry["download_megabytes"] else f"{entry['megabytes']} MB",
                f"{entry['match'].title()} F1": f"{scores} (test, predicates given)",
                "Licence": entry["licence"],
                "Here": "yes" if entry["downloaded"] else f"no: whodid download {entry['name']}",
            }
            print(entry["name"], *(f"  {k:<11}{v}" for k, v in lines.items()), sep="\n", file=out)


def download(
    name: Annotated[
        str,
        typer.Argument(
            metavar="NAME", help="A name from 'whodid models', or the folder of a low-rank model."
        ),
    ],
) -> None:
    """Fetch the encoder that a model needs. It goes to $WHODID_HOME, or the cache folder."""
    from whodid.models import loading

    loading.download(name)
    logging.getLogger(__name__).info("Ready: whodid label -m %s", name)
