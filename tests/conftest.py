import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

# Set before Numba is imported, and inherited by the commands that tests run. Numba's cache does
# not record whether a kernel checks its bounds, so each way has a folder of its own.
_CHECKS = os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ["NUMBA_CACHE_DIR"] = str(Path(__file__).parents[1] / f"build/numba/checks-{_CHECKS}")
# Workers share the cores, and threads that spin while they wait would slow them all.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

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


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright, of the dev extra")
    path = shutil.which("chromium")
    if path is None:
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)
