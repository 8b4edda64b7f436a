import pytest

import whodid


@pytest.fixture
def sentences_of(tmp_path):
    """Save text or bytes under a name, and read the file's sentences."""

    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(whodid.read(tmp_path / name, **options))

    return read


@pytest.fixture
def texts_of(sentences_of):
    """The same, giving each sentence's text on one line."""
    return lambda *file, **options: [
        " ".join(s.text.split()) for s in sentences_of(*file, **options)
    ]
