"""Runs a program that has been authorized."""

import asyncio
import contextlib
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple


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


def _start(launch: Launch) -> subprocess.Popen[str]:
    return subprocess.Popen(
        launch.args,
        cwd=launch.cwd,
        env=launch.env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    )


def _finish(process: subprocess.Popen[str], timeout: float | None) -> subprocess.CompletedProcess[str]:
    with process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            _kill_group(process)
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def _kill_group(process: subprocess.Popen[str]) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
