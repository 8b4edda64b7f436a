import pytest
from formats.samples import SAMPLES

from whodid.formats import read, write


@pytest.fixture
def saved(tmp_path):
    """Save a named sample, or some text under that name."""

    def save(name, text=None):
        path = tmp_path / name
        path.write_bytes((SAMPLES[name][1] if text is None else text).encode())
        return path

    return save


@pytest.fixture
def load(saved):
    return lambda name, text=None, **options: list(read(saved(name, text), **options))


@pytest.fixture
def written(tmp_path):
    def text(sentences, format, **options):
        write(sentences, tmp_path / "out", format, **options)
        return (tmp_path / "out").read_bytes().decode()

    return text
