"""A sidecar that belongs to this process."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from ._errors import StartError
from ._local import StrPath, state_folder

_START_LIMIT = 60
_STOP_LIMIT = 10
# The lower of Linux's limit and macOS's.
_MAX_SOCKET_BYTES = 103
# These describe how some other sidecar is reached.
_SHARED_SETTINGS = {
    f"MODEGATE_{name}" for name in ["HTTP", "SOCKET_MODE", "TLS_CERT", "TLS_KEY", "TOKEN", "TOKEN_FILE"]
}

type Flags = Sequence[StrPath]


class Sidecar:
    def __init__(self, binary: str, workspace: StrPath, flags: Flags) -> None:
        if isinstance(flags, str):
            raise TypeError("flags must be a list of words, not one string")
        path = _socket_path()
        self.address = f"unix:{path}"
        own = [
            f"--listen={self.address}",
            "--until-stdin-closes",
            f"--workspace={Path(workspace).absolute()}",
        ]
        with tempfile.TemporaryFile() as log:
            # The system closes its stdin however this process ends. Its own session keeps Ctrl-C from it.
            process = subprocess.Popen(
                [binary, "serve", *own, *flags],
                stdin=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
                env={name: value for name, value in os.environ.items() if name not in _SHARED_SETTINGS},
            )
            self.stop = weakref.finalize(self, _stop, process, path, os.getpid())
            try:
                _wait_until_ready(process, path, log)
            except BaseException:
                self.stop()
                raise


def _socket_path() -> Path:
    """No agent can write in the state folder. The temporary one is for a home that holds no socket."""
    name = f"modegate-{secrets.token_hex(6)}.sock"
    path = state_folder() / name
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return Path(tempfile.gettempdir(), name)
    return path if len(bytes(path)) <= _MAX_SOCKET_BYTES else Path(tempfile.gettempdir(), name)


def _wait_until_ready(process: subprocess.Popen[bytes], path: Path, log: IO[bytes]) -> None:
    deadline = time.monotonic() + _START_LIMIT
    while not _accepts(path):
        if process.poll() is not None or time.monotonic() > deadline:
            log.seek(0)
            cause = log.read().decode(errors="replace").strip() or "it gave no reason"
            raise StartError(f"modegate's sidecar did not start: {cause}")
        time.sleep(0.005)


def _accepts(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(bytes(path)) == 0


def _stop(process: subprocess.Popen[bytes], path: Path, owner: int) -> None:
    # A forked child must not stop its parent's sidecar when it exits.
    if os.getpid() != owner:
        return
    # Closing stdin would not do, since a forked child may hold it open.
    process.terminate()
    try:
        process.communicate(timeout=_STOP_LIMIT)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    path.unlink(missing_ok=True)
