"""Kills and full disks, done to a real process."""

import multiprocessing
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


def kill_while_writing(path, delay, function, *arguments):
    """Kill the call, `delay` seconds after it next changes the file."""
    before, process = _stamp(path), _FORKS.Process(target=function, args=arguments)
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
