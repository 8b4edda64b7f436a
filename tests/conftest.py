import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora (`data/`) and conformance files (`conformance/`)."""
    folder = os.environ.get("WHODID_DATA")
    if not folder:
        pytest.skip("needs public corpora: set WHODID_DATA to the folder that holds them")
    return Path(folder)
