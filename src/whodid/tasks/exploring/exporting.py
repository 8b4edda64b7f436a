"""Writing the events that pass a filter as a table, for the page to download."""

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from whodid.formats.tables.writers import write_table
from whodid.tasks.events.columns import Row
from whodid.tasks.exploring.adding import Progress
from whodid.tasks.exploring.collections import Collection
from whodid.tasks.exploring.filters import Filter, Selection
from whodid.tasks.serving import Job
from whodid.tasks.store.database import event_columns, quoted

_ROWS_AT_A_TIME = 1000


def exported(
    job: Job, collection: Collection, wanted: Filter, format: str, progress: Progress
) -> IO[bytes]:
    """Return the table as an open file, which is deleted when it is closed."""
    with collection.opened(for_long=True) as store:
        index, columns = collection.index(store), event_columns(store)
        ids = index.event_ids[Selection(index, wanted).events]
        progress.total, began = len(ids), time.monotonic()
        query = (
            f"SELECT {', '.join(map(quoted, columns))} FROM events "
            "WHERE event_id IN (SELECT value FROM json_each(?)) ORDER BY event_id"
        )

        def rows() -> Iterator[Row]:
            for first in range(0, len(ids), _ROWS_AT_A_TIME):
                job.stop_if_cancelled()
                job.stop_if_late(began, first, len(ids) - first)
                progress.done, some = first, ids[first : first + _ROWS_AT_A_TIME].tolist()
                yield from map(dict, store.execute(query, (json.dumps(some),)).fetchall())

        with tempfile.TemporaryDirectory(prefix="whodid-download-") as folder:
            write_table(rows(), columns, path := Path(folder, f"events.{format}"), format)
            table = tempfile.TemporaryFile()  # noqa: SIM115
            with path.open("rb") as written:
                shutil.copyfileobj(written, table)
    table.seek(0)
    return table
