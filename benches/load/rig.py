"""Runs servers on one core and load on another, in a scratch folder, and reads what they used."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import workload

type Command = list[str | Path]
_START_TIMEOUT = 60


@dataclass
class Server:
    port: int
    pid: int

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024


class Rig:
    def __init__(self, cleanup: ExitStack, seed: int) -> None:
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) < 2:
            raise SystemExit("the benchmark needs two cores")
        self._server_core = cores[-1]
        # Every program started from here on inherits the load's core.
        os.sched_setaffinity(0, cores[:1])
        self._cleanup = cleanup
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        self.environment = {"HOME": str(self.folder), "PATH": os.defpath}
        self.calls = workload.make_calls(seed)
        self.workspace = workload.write_workspace(self.folder / "workspace", self.calls)

    def start(self, port: int, command: Command, **variables: str) -> Server:
        log = self.folder / f"{port}.log"
        with log.open("w") as output:
            pinned: Command = ["taskset", "--cpu-list", str(self._server_core), *command]
            process = subprocess.Popen(pinned, env=self.environment | variables, stdout=output, stderr=output)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        deadline = time.monotonic() + _START_TIMEOUT
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return Server(port, process.pid)
            time.sleep(0.05)
        raise SystemExit(f"{command[0]} did not start:\n{log.read_text()}")

    def start_modegate(self, binary: Path, *flags: str | Path) -> Server:
        port = free_port()
        return self.start(
            port, [binary, "serve", "--workspace", self.workspace, "--listen", loopback(port), *flags]
        )

    def run(self, command: Command, timeout: float) -> bytes:
        done = subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, timeout=timeout)
        if done.returncode:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        return done.stdout

    def time(self, command: Command, stdin: Path) -> tuple[int, float]:
        """Exit status and seconds. `subprocess` would add a good part of what a hook takes."""
        streams = [(0, stdin, os.O_RDONLY), (1, os.devnull, os.O_WRONLY), (2, os.devnull, os.O_WRONLY)]
        actions = [(os.POSIX_SPAWN_OPEN, *stream, 0) for stream in streams]
        start = time.perf_counter()
        pid = os.posix_spawn(command[0], tuple(command), self.environment, file_actions=actions)
        signal.signal(signal.SIGALRM, lambda *_: os.kill(pid, signal.SIGKILL))
        signal.alarm(_START_TIMEOUT)
        _, status = os.waitpid(pid, 0)
        seconds = time.perf_counter() - start
        signal.alarm(0)
        return os.waitstatus_to_exitcode(status), seconds


@contextmanager
def set_up(seed: int) -> Iterator[Rig]:
    with ExitStack() as cleanup:
        yield Rig(cleanup, seed)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def loopback(port: int) -> str:
    return f"127.0.0.1:{port}"
