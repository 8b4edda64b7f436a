"""A workbench served in this process, with a stand-in for a model, and ways to work its page."""

from dataclasses import replace

from commands import Hosted
from playwright.sync_api import expect

import whodid
from whodid import Argument, Frame, Predicate
from whodid.formats.roleset_table import roleset_of
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.server.workbench import workbench_app
from whodid.tasks.jobs.sources import Reading
from whodid.tasks.workbench.bench import Workbench
from whodid.tasks.workbench.importing import bring_in

expect.set_options(timeout=60_000)

TEXTS = [
    "old owls found mice and sold them",
    "bats sold moths",
    "cats found fish",
    "dogs sold hats",
]
SENSES = {"found": ("find", "find.01"), "sold": ("sell", "sell.01")}


class TwoVerbs(Model):
    """Gives "found" and "sold" the words before them as ARG0, and the next word as ARG1."""

    roles = ("R-ARG0", "ARG0", "ARG1")
    rolesets = Rolesets(
        roleset_of(sense, gloss, "", {"0": doer})
        for sense, gloss, doer in [
            ("find.01", "discover", "finder"),
            ("found.01", "establish", "founder"),
            ("sell.01", "trade", "seller"),
        ]
    )

    def __init__(self):
        super().__init__([])

    def label(self, sentence, **_):
        verbs = [at for at, word in enumerate(sentence.words) if word in SENSES]
        subject = Argument("ARG0", span=(0, verbs[0]), probability=0.9)
        frames = []
        for at in [frame.predicate.index for frame in sentence.frames or ()] or verbs:
            lemma, sense = SENSES[sentence.words[at]]
            arguments = subject, Argument("ARG1", span=(at + 1, at + 2), probability=0.8)
            frames.append(Frame(Predicate(at, lemma=lemma, sense=sense), arguments))
        return [replace(sentence, frames=tuple(frames))]


class Project:
    """A project in a folder, and the server that is running on it."""

    def __init__(self, folder):
        self.folder, self.path, self.server = folder, folder / "a.whodid", None

    def add(self, sentences, annotator="ana"):
        """Import texts that are split at their spaces, or sentences."""
        file = self.folder / f"{len(list(self.folder.iterdir()))}.jsonl"
        whodid.write([whodid.Sentence(s.split()) if type(s) is str else s for s in sentences], file)
        bring_in(self.path, [str(file)], Reading(), annotator)

    def start(self, annotator="ana", token="sesame", model=None):
        """Start the server, or restart it on the same port."""
        port = self.server.port if self.server else 0
        self.stop()
        self.bench = Workbench(self.path, annotator, model)
        self.server = Hosted(workbench_app(self.bench), port=port, token=token)

    def stop(self):
        if self.server:
            self.bench.learner.stop()
            self.server.stop()

    def stored(self, at=1):
        """The annotator's frames of a sentence: for each predicate, each role's words."""
        frames = self.bench.sentence(at)["sentence"]["frames"]
        return {
            f["predicate"]["text"]: {a["role"]: a["text"] for a in f["arguments"]} for f in frames
        }


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def shows(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def answer(page, key, text):
    """Open a dialog by its key, and answer it."""
    press(page, key)
    page.keyboard.type(text)
    press(page, "Enter")


def accept(page):
    """Press Enter once the sentence has been in view for long enough."""
    expect(page.get_by_role("button", name="Accept")).to_be_enabled()
    press(page, "Enter")


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def go_to(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def has_pieces(page, *pieces):
    """Wait until the frame that is being edited shows these words and roles, as "owls ARG0"."""
    words, roles = zip(*(piece.rsplit(" ", 1) for piece in pieces), strict=True)
    frame = page.locator(".editing[aria-current] .piece")
    expect(frame.locator(".role")).to_have_text(list(roles))
    expect(frame.locator("> bdi")).to_have_text(list(words))


def has_selected(page, words):
    expect(page.locator("#words [aria-selected=true] .form")).to_have_text(words.split())


def error_with(page, text):
    """Wait for an error that lies wholly in view."""
    error = page.get_by_role("alert").filter(has_text=text)
    expect(error).to_be_in_viewport(ratio=0.99)
    return error


def is_saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


class Held:
    """Holds back a page's requests of one method until it is released."""

    def __init__(self, page, method):
        self.page, self.routes = page, []

        def hold(route):
            if self.routes is not None and route.request.method == method:
                self.routes.append(route)
            else:
                route.continue_()

        page.route("**/api/**", hold)

    def release(self):
        routes, self.routes = self.routes, None
        for route in routes:
            route.continue_()
