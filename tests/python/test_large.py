"""Arrays that are larger than the device can allocate."""

import clpool
import numpy as np
import pytest
from arrays import assert_same, run_script


def test_a_thin_view_of_a_huge_map_is_read_alone(tmp_path):
    stack = np.memmap(tmp_path / "stack", np.uint16, "w+", shape=(2300, 2048, 2048))
    stack[1234, 5, 5] = 77
    assert_same(clpool.max(stack[:, 5, 5]), np.uint16(77))


def test_what_cannot_be_cut_names_its_size_and_the_limit(limit_slabs):
    limit_slabs(1000)
    with pytest.raises(NotImplementedError, match="4096 bytes.*1000 bytes"):
        clpool.median(np.ones(1024, np.float32))


def test_ctrl_c_stops_a_call():
    code = """import signal
clpool.max(np.ones(9, "u1"))
endless = np.broadcast_to(np.ones((1 << 20, 1), "u1"), (1 << 20, 1 << 24))
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(5)
clpool.set_device(None, max_slab_bytes=64)
try:
    clpool.sum(endless)
except KeyboardInterrupt:
    print(clpool.max(np.ones(9, "u1")))"""
    assert run_script(code) == "1\n"
