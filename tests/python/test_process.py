"""Threads, forks, exits, caches and devices."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import clpool
import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest
from arrays import KINDS, assert_same, build_preload, queue, run_script, without_doubles
from clpool import _call, _devices

STACK = np.random.default_rng(0).integers(0, 60000, (3, 8, 12), np.uint16)
WORK = 'clpool.max(np.ones((3, 8, 12), "u2"), 0).sum()'
IN_A_CHILD = f"""
import os, sys
if not os.fork():
    try:
        print({WORK})
    except RuntimeError as error:
        print("fork" in str(error))
    sys.exit()
assert os.wait()[1] == 0
print({WORK})"""

THREADS_IN_A_CHILD = f"""
import os, signal, threading
from concurrent.futures import ThreadPoolExecutor
def start_driver():
    import pyopencl
    return [platform.get_devices() for platform in pyopencl.get_platforms()]
def work(_):
    all_are_here.wait()
    try:
        return int({WORK})
    except RuntimeError as error:
        return "fork" in str(error)
IN_THE_PARENT
if not os.fork():
    signal.alarm(200)
    start_driver()
    import clpool, numpy as np
    count = os.cpu_count() + 4
    all_are_here = threading.Barrier(count)
    print(set(ThreadPoolExecutor(count).map(work, range(count))), flush=True)
    os._exit(0)
assert os.wait()[1] == 0"""


def test_threads_share_plans_and_their_scratch():
    def work(seed):
        x = np.random.default_rng(seed).integers(0, 60000, 1 << 19, np.uint16)
        array = KINDS[seed % 3](x)
        for _ in range(20):
            assert_same(clpool.sum(array), x.sum())

    queue()
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(work, range(12)))


@pytest.mark.parametrize("device", [{}, {"OWN_MEMORY": "1"}], ids=["shared", "own"])
def test_threads_on_column_blocks_copy_no_more_than_a_block(device, tmp_path):
    code = """import ctypes
from concurrent.futures import ThreadPoolExecutor
x = np.random.default_rng(0).random((2048, 1024), np.float32)
y = np.empty_like(x)
def work(at):
    block = np.s_[:, 128 * at : 128 * (at + 1)]
    for _ in range(10):
        np.testing.assert_array_equal(clpool.max(x[block], 0), x[block].max(0))
        clpool.max(x[block][..., None], -1, out=y[block])
list(ThreadPoolExecutor(8).map(work, range(8)))
np.testing.assert_array_equal(y, x)
print(ctypes.c_size_t.in_dll(ctypes.CDLL(None), "largest_copy").value)"""
    watcher = build_preload("python/watch_buffers.c", tmp_path)
    largest, block = int(run_script(code, LD_PRELOAD=watcher, **device)), 2048 * 128 * 4
    assert largest == block if device else largest <= block


def test_other_threads_run_during_a_call():
    code = """import sys, threading, time
x, ticks = np.ones((3, 8, 12), "u2"), []
clpool.max(x, 0)
sys.setswitchinterval(1000)  # so that only a call which lets go of the GIL gives way
go = threading.Event()
threading.Thread(target=lambda: go.wait() and ticks.append(1)).start()
go.set()
end = time.monotonic() + 30
while not ticks and time.monotonic() < end:
    clpool.max(x, 0)
print(ticks)"""
    assert run_script(code) == "[1]\n"


def test_a_fork_before_the_first_call_works():
    assert run_script(IN_A_CHILD) == "96\n96\n"


@pytest.mark.parametrize("use", [WORK, "import arrays; arrays.on_pyopencl(np.ones(4))"])
def test_a_fork_after_opencl_has_started_raises(use):
    assert run_script(use + IN_A_CHILD) == "True\n96\n"


@pytest.mark.parametrize(("before", "outcome"), [("start_driver()", "{True}\n"), ("", "{96}\n")])
def test_threads_in_a_child_raise_only_if_the_parent_started_the_driver(before, outcome):
    # Unlike under run_script, the parent never imports clpool.
    command = [sys.executable, "-c", THREADS_IN_A_CHILD.replace("IN_THE_PARENT", before)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == outcome


def test_exits_under_daemon_threads_and_with_work_in_flight():
    code = f"""import arrays, atexit, threading
def work():
    while True:
        {WORK}
        started.set()
started = threading.Event()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
started.wait()
kept = [clpool.max(place(np.ones((3, 8, 12), "u2")), 0) for place in arrays.KINDS * 5]
atexit.register(lambda: print({WORK}))"""
    assert run_script(code) == "96\n"


def test_a_repeated_call_makes_no_plan(monkeypatch):
    clpool.max(STACK, 0)
    monkeypatch.delattr(clpool._core, "create_plan")
    assert_same(clpool.max(STACK + 1, 0), STACK.max(0) + 1)


def test_plans_are_bounded():
    for size in range(_call.MAX_JOBS + 20):
        assert clpool.max(np.ones((size + 1, 0)), 0).shape == (0,)
    assert len(_devices.host_context().jobs) == _call.MAX_JOBS
    clpool.clear_cache()
    assert not _devices.host_context().jobs


def test_contexts_are_bounded_and_let_go():
    contexts = [cl.Context([queue().device]) for _ in range(_devices.MAX_CONTEXTS + 2)]
    for context in contexts:
        clpool.max(pyopencl.array.empty(cl.CommandQueue(context), (3, 0), np.uint16), 0).finish()
    assert sum(context.reference_count > 1 for context in contexts) == _devices.MAX_CONTEXTS
    clpool.clear_cache()
    assert {context.reference_count for context in contexts} == {1}


def test_a_device_is_chosen_by_index_or_name():
    device = clpool.get_device()
    for choice in (clpool.devices().index(device), device.name.upper(), None):
        clpool.set_device(choice)
        assert clpool.get_device() == device


def test_float32_is_the_default_without_doubles(tmp_path):
    code = """print(repr(clpool.mean(np.arange(4, dtype="u2"))))
try:
    clpool.mean(np.ones(4))
except NotImplementedError as error:
    print("double precision" in str(error))"""
    assert run_script(code, **without_doubles(tmp_path)) == "np.float32(1.5)\nTrue\n"
