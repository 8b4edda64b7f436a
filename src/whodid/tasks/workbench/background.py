"""Starting and watching the workbench's learning process."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from whodid.core.errors import WhodidError
from whodid.runtime.paths import FilePath
from whodid.tasks.workbench import learning


@dataclass
class Learner:
    project: FilePath
    when_done: Callable[[], None]
    doing: str | None = None  # the first of the steps under way
    message: str = ""
    error: str | None = None
    _process: subprocess.Popen[str] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self, *steps: str) -> None:
        """Start the steps in place of any ranking, unless the model is being trained already."""
        with self._lock:
            if self.doing == "retrain":
                return
            self.stop()
            command = [
                sys.executable,
                "-P",
                "-m",
                learning.__name__,
                os.fspath(self.project),
                *steps,
            ]
            self._process = process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                start_new_session=True,  # Ctrl-C is for the server, which then stops this
            )
            self.doing, self.message, self.error = steps[0], "Starting", None
        threading.Thread(target=self._watch, args=[process], daemon=True).start()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.kill()

    def _watch(self, process: subprocess.Popen[str]) -> None:
        with process:
            for line in process.stdout or ():
                self.message = line.strip()
            failed = process.wait()
        with self._lock:
            if process is not self._process:
                return
            if failed:
                has_reason = self.message.startswith(learning.ERROR)
                reason = self.message.removeprefix(learning.ERROR)
                self.error = (
                    reason if has_reason else "Training stopped, perhaps for lack of memory."
                )
            try:
                if self.doing == "retrain":
                    self.when_done()
            except WhodidError as error:
                self.error = str(error)
            self.doing, self.message = None, ""
