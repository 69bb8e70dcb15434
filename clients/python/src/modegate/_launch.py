"""Runs a program that has been authorized."""

import asyncio
import contextlib
import os
import selectors
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

# Past this much on one stream, the rest is dropped, so that no command can exhaust the caller's memory.
_MAX_OUTPUT_BYTES = 16 << 20
_CUT_NOTE = b"\n[the rest of the output was dropped]\n"


class Launch(NamedTuple):
    """What to give `subprocess.Popen`."""

    args: list[str]
    cwd: str
    env: dict[str, str]


def execute(launch: Launch, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    return _finish(_start(launch), timeout)


async def async_execute(launch: Launch, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
    process = _start(launch)
    # A thread of its own, since long commands would use up the loop's few.
    thread = ThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(thread.submit(_finish, process, timeout))
    except asyncio.CancelledError:
        _kill_group(process)
        raise
    finally:
        thread.shutdown(wait=False)


def _start(launch: Launch) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        launch.args,
        cwd=launch.cwd,
        env=launch.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def _finish(process: subprocess.Popen[bytes], timeout: float | None) -> subprocess.CompletedProcess[str]:
    with process:
        try:
            stdout, stderr = _communicate(process, timeout)
        except BaseException:
            _kill_group(process)
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def _communicate(process: subprocess.Popen[bytes], timeout: float | None) -> list[str]:
    """As `Popen.communicate`, which would keep all of an endless output."""
    start = time.monotonic()

    def time_left() -> float | None:
        if timeout is None:
            return None
        if (left := start + timeout - time.monotonic()) <= 0:
            raise subprocess.TimeoutExpired(process.args, timeout)
        return left

    outputs = {pipe.fileno(): bytearray() for pipe in (process.stdout, process.stderr) if pipe}
    with selectors.DefaultSelector() as selector:
        for pipe in outputs:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            for key, _ in selector.select(time_left()):
                output = outputs[key.fd]
                if not (chunk := os.read(key.fd, 1 << 16)):
                    selector.unregister(key.fd)
                elif len(output) <= _MAX_OUTPUT_BYTES:
                    output += chunk
                    if len(output) > _MAX_OUTPUT_BYTES:
                        output += _CUT_NOTE
    process.wait(time_left())
    return [output.decode(errors="replace") for output in outputs.values()]


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
