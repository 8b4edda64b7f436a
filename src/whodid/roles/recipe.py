"""Where a training runs, and where it keeps its checkpoints."""

import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from whodid.core.sentence import ALL_LAYERS, Sentence
from whodid.runtime.checkpoints import checkpoints_in
from whodid.runtime.dask_cluster import joined
from whodid.runtime.paths import FilePath, cannot_write
from whodid.runtime.resuming import Progress, digest_of_files


@dataclass(frozen=True)
class Running:
    checkpoints: FilePath | None
    scheduler: str | None
    workers: int | None
    corpora: Sequence[Sequence[Sentence] | None]
    resources: Sequence[FilePath | Mapping[str, str] | None]  # clusters, templates and the like

    @contextmanager
    def with_settings(self, *settings: object) -> Iterator[None]:
        with ExitStack() as stack:
            if self.checkpoints is not None:
                try:
                    (folder := Path(self.checkpoints)).mkdir(parents=True, exist_ok=True)
                except OSError as error:
                    raise cannot_write(self.checkpoints, error) from None
                identity = {"input": self._digest(), "settings": repr(settings)}
                Progress(folder).claim(identity | {"version of whodid": version("whodid")})
                stack.enter_context(checkpoints_in(folder))
            stack.enter_context(joined(self.scheduler, self.workers))
            yield

    def _digest(self) -> str:
        digest = hashlib.sha256()
        for corpus in self.corpora:
            digest.update(b"corpus")
            for s in corpus or ():
                layers = [getattr(s, name) for name in ALL_LAYERS.values()]
                digest.update(ascii((s.words, layers, s.frames, s.partial, s.document)).encode())
        for own in self.resources:
            is_path = isinstance(own, str | os.PathLike)
            digest.update(ascii(digest_of_files([own]) if is_path else own).encode())  # type: ignore[list-item]
        return digest.hexdigest()
