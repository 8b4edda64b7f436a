"""Tests run every kernel with its bounds checked (conftest.py), so an overrun fails them."""

import os
import subprocess
import sys

import numpy as np
import pytest

from whodid.runtime.kernel import inner_kernel, kernel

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
        "import numpy as np; from whodid.learn.sparse import _keep_steep, Gradient;"
        "empty = Gradient(*[np.zeros(9, int)[:0]] * len(Gradient._fields));"
        "_keep_steep(np.ones(1), 1, 0.0, 0, empty, 0)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "IndexError: index is out of bounds" in done.stderr
