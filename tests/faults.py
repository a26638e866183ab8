"""Kills and full disks, done to a real process."""

import multiprocessing
import os
import resource
import time
from contextlib import contextmanager

_FORKS = multiprocessing.get_context("forkserver")  # so that torch is imported once, and not for each kill
_FORKS.set_forkserver_preload(["ctg_lib.writer", "ctg_lib.io.sheets", "ctg_lib.linggen.training"])


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def _stamp(path):
    return path.stat().st_mtime_ns if path.exists() else None


def slow_down_writes():
    """Wait after each write, so that no kill can come too late however fast the machine is."""
    sync = os.fsync
    os.fsync = lambda descriptor: sync(descriptor) or time.sleep(0.05)


def _call_slowly(function, *arguments):
    slow_down_writes()
    function(*arguments)


def kill_while_writing(path, delay, function, *arguments):
    """Kill the call, `delay` seconds after it next changes the file."""
    before, process = _stamp(path), _FORKS.Process(target=_call_slowly, args=(function, *arguments))
    process.start()
    wait_until(lambda: _stamp(path) != before or not process.is_alive())
    time.sleep(delay)
    process.kill()
    process.join()
    return process.exitcode


@contextmanager
def disk_full_at(size):
    """No file may grow past so many bytes. As on a full disk, a write stops part of the way and fails."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
