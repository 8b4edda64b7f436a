import pytest
from families.encoder.conftest import encoder, tokenizer, torch  # noqa: F401


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save
