"""A journal of the shards that a run has labelled, so that a later run can skip them."""

import hashlib
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from whodid.runtime.paths import cannot_write
from whodid.runtime.resuming import Progress, not_resumable
from whodid.tasks.jobs.shards import Done, Shard


class Journal:
    """A file with one line per shard: a checksum, a digest of the input, and the changes.

    A line torn by a kill or a power cut fails its checksum, and is cut off with all after it.
    """

    def __init__(self, progress: Progress) -> None:
        self._file = progress.folder / "shards.journal"
        self._digests: deque[str] = deque()  # These are the digests of the shards under way.

    def recalled(self, shards: Iterable[Shard]) -> Iterator[Shard]:
        with closing(self._entries()) as entries:
            for shard in shards:
                self._digests.append(digest := _digest(shard))
                earlier, changes = next(entries, (digest, None))
                if earlier != digest:
                    reason = f"its input changed, at or soon after {shard.records[0].place}"
                    raise not_resumable(self._file.parent, reason)
                yield shard._replace(changes=changes)

    def note(self, done: Done) -> None:
        """Record a finished shard. Call this for each shard, in order."""
        digest = self._digests.popleft()
        if done.changes is not None:
            entry = f"{digest} {done.changes}\n".encode()
            try:
                self._file.touch(0o600)
                with self._file.open("ab") as file:
                    file.write(b"%08x " % zlib.crc32(entry) + entry)
            except OSError as error:
                raise cannot_write(self._file, error) from None

    def _entries(self) -> Generator[tuple[str, str | None], None, None]:
        if not self._file.exists():
            return
        with self._file.open("rb+") as file:
            whole = 0
            for line in file:
                checksum, _, entry = line.partition(b" ")
                if checksum != b"%08x" % zlib.crc32(entry):
                    file.truncate(whole)
                    return
                whole += len(line)
                digest, _, changes = entry.decode().partition(" ")
                yield digest, changes


def _digest(shard: Shard) -> str:
    text = "\n".join(record.text for record in shard.records)
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()
