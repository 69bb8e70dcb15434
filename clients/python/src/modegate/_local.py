"""modegate on this machine: its program and its folders."""

import os
import shutil
from pathlib import Path

type StrPath = str | os.PathLike[str]
type Binary = StrPath | None


def find_binary(binary: Binary) -> str:
    """The path is absolute, so that it means the same program in a command's folder."""
    name = os.fspath(binary or os.getenv("MODEGATE_BIN") or "modegate")
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise FileNotFoundError(f"cannot find the program {name!r}: install it, or set `binary` or MODEGATE_BIN")


def state_folder() -> Path:
    return Path(os.getenv("XDG_STATE_HOME") or Path.home() / ".local/state", "modegate")


def default_socket() -> Path:
    """Where `modegate serve` listens unless it is told otherwise."""
    runtime = os.getenv("XDG_RUNTIME_DIR")
    return (Path(runtime, "modegate") if runtime else state_folder()) / "modegate.sock"
