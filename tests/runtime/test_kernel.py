"""Tests run every kernel with its bounds checked (conftest.py), so an overrun fails them."""

import importlib
import os
import subprocess
import sys

import numpy as np
import pytest

from whodid.runtime.kernel import _digest_with_imports, inner_kernel, kernel

pytestmark = pytest.mark.skipif(os.environ["NUMBA_BOUNDSCHECK"] == "0", reason="checks are off")


@inner_kernel
def _fill(values, count):
    for k in range(count):
        values[k] = 1


@kernel
def _filled(values, count):
    _fill(values, count)
    return values


def test_writing_one_past_the_end_is_caught():
    values = np.zeros(5)
    assert _filled(values[:4], 4).sum() == 4
    with pytest.raises(IndexError):
        _filled(values[:4], 5)
    assert values[4] == 0


def test_a_kernel_of_the_package_is_checked_in_another_process():
    program = (
        "import numpy as np; from whodid.learn.features.murmur import joined;"
        "joined(np.ones(2, np.uint32), np.ones(1, np.uint32))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "IndexError: index is out of bounds" in done.stderr


def test_the_cache_is_used_until_a_module_that_the_kernel_imports_is_edited(tmp_path, monkeypatch):
    folder = tmp_path / "edited"
    folder.mkdir()
    (folder / "__init__.py").touch()
    (folder / "inner.py").write_text(
        "from edited.constants import STEP\n"
        "from whodid.runtime.kernel import inner_kernel\n"
        "@inner_kernel\ndef step(): return STEP\n"
    )
    (folder / "outer.py").write_text(
        "from edited import inner\n"
        "from whodid.runtime.kernel import kernel\n"
        "@kernel\ndef moved(x): return x + inner.step()\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def result_and_cache_hits(step):
        (folder / "constants.py").write_text(f"STEP = {step}\n")
        for name in [name for name in sys.modules if name.partition(".")[0] == "edited"]:
            del sys.modules[name]
        _digest_with_imports.cache_clear()
        moved = importlib.import_module("edited.outer").moved
        return moved(10), sum(moved.stats.cache_hits.values())

    assert [result_and_cache_hits(step) for step in (1, 1, 2)] == [(11, 0), (11, 1), (12, 0)]
