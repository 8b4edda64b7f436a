"""The server of `whodid serve`, run in this process with a model that a test can hold up."""

import threading
from urllib.parse import urlencode

from commands import Hosted

from whodid.models.english import english
from whodid.server.asking import Library
from whodid.server.exploring import add_explorer_routes
from whodid.server.labelling import OPEN_PATHS, labelling_app
from whodid.tasks.exploring.collections import Stored
from whodid.tasks.serving import Service

REPORT = """Acme bought the mill in March 2019. A truck damaged the pump in May 2019.

Good morning. The landlord did not replace the pump.

Acme sued the landlord in June 2020."""
LONG = "The clerk handed the parcel to a courier. " * 500


class WatchedService(Service):
    """Notes each sentence that is labelled. While `permits` is set, each batch needs one."""

    def __init__(self):
        self.labelled, self.permits = [], None
        super().__init__(english(), 1)
        self.labelled.clear()

    def _label(self, sentences, **options):
        if self.permits:
            self.permits.acquire()
        self.labelled += [sentence.text for sentence in sentences]
        return super()._label(sentences, **options)

    def hold_after(self, batches):
        self.permits = threading.Semaphore(batches)

    def let_go(self):
        if self.permits:
            self.permits.release(10_000)


class Explorer(Hosted):
    def __init__(self, store=None):
        self.service, self.library = WatchedService(), Library(store and Stored(store))
        app = labelling_app(self.service, "english")
        add_explorer_routes(app, self.service, self.library)
        super().__init__(app, OPEN_PATHS)

    def add(self, name, content, **options):
        body = content.encode() if isinstance(content, str) else content
        return self.ask("POST", f"/api/files?{urlencode({'name': name, **options})}", body)

    def names(self):
        return [file["name"] for file in self.library.added.files()]

    def stop(self):
        self.service.let_go()
        super().stop()
        self.service.close()
