import pytest
import toy

import whodid


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A joint model that reads words alone. Its kernels are compiled by the time it is used."""
    folder = tmp_path_factory.mktemp("jobs") / "model"
    trained = whodid.train(toy.corpus(120), use="none", epochs=3)
    assert list(trained.label("the owl chased the goat ."))
    trained.save(folder)
    return folder


@pytest.fixture(scope="session")
def sentences():
    """Several shards' worth."""
    return toy.corpus(1200, seed=1)


@pytest.fixture
def here(tmp_path, monkeypatch, sentences):
    """An empty working folder, but for in.conllu."""
    monkeypatch.chdir(tmp_path)
    whodid.write(sentences, "in.conllu")
    return tmp_path
