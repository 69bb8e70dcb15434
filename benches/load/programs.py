"""Builds modegate and the driver, and installs the other programs in an ignored folder."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PEERS = Path(__file__).resolve().with_name(".peers")


def given(path: str) -> Path:
    if not os.path.isfile(path):
        raise SystemExit(f"there is no program at {path}")
    return Path(path).absolute()


def build(kind: str, name: str, source: Path = ROOT) -> Path:
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics", f"--{kind}", name]
    messages = map(json.loads, subprocess.check_output(command, cwd=source).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def release(revision: str) -> Path:
    """modegate as it was at a revision of this repository, unless that names a built binary."""
    if os.path.isfile(revision):
        return given(revision)
    program = PEERS / f"modegate-{revision.replace('/', '-')}"
    if not program.exists():
        PEERS.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as source:
            archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
            shutil.copy(build("bin", "modegate", Path(source)), program)
    return program


def ghz() -> Path:
    return _installed(PEERS / "ghz", ["go", "install", "github.com/bojand/ghz/cmd/ghz@v0.121.0"])


def opa() -> Path:
    command = ["micromamba", "create", "-qy", "-p", str(PEERS / "opa"), "-c", "conda-forge", "opa=1.17.0"]
    return _installed(PEERS / "opa/bin/opa", command)


def cerbos() -> Path:
    """The binary itself: the package's own command would wrap it in a Node process."""
    name = "cerbos-linux-arm64" if os.uname().machine == "aarch64" else "cerbos-linux-x64"
    command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(PEERS), "cerbos@0.51.0"]
    return _installed(PEERS / "node_modules/@cerbos" / name / name, command)


def _installed(program: Path, command: list[str]) -> Path:
    if not program.exists():
        try:
            subprocess.run(command, check=True, env={**os.environ, "GOBIN": str(PEERS)})
        except FileNotFoundError:
            raise SystemExit(f"install {command[0]}, or put {program.name} at {program}") from None
    return program
