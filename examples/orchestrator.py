"""An orchestrator gives three agents a role and a worktree each, and merges only what their roles allow.

The agents are scripts here, so that this runs without a model. It needs Linux, git and modegate, and
works in a scratch folder. docs/orchestrator.md explains each step.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from modegate import Client, DeniedError

MODEGATE = os.getenv("MODEGATE_BIN", "modegate")

ROLES = r"""
customModes:
  - slug: implementer
    name: Implementer
    roleDefinition: You change the source until the tests pass.
    groups: [read, [edit, {fileRegex: '^src/'}], [command, {ask: [git push]}]]
  - slug: writer
    name: Writer
    roleDefinition: You write the manual.
    groups: [read, [edit, {fileRegex: '^docs/.*\.md$'}], command]
  - slug: reviewer
    name: Reviewer
    roleDefinition: You run the tests and report.
    groups: [read, command]
"""

PROJECT = {
    "modegate.yaml": ROLES,
    "src/price.py": "def total(prices): return max(prices)\n",
    "docs/price.md": "# Prices\n",
    "test_price.py": "from src.price import total\nassert total([1, 2]) == 3\n",
    "tidy.py": "import glob\nfor name in glob.glob('src/*.py'): open(name, 'w').write('# tidied')\n",
}
FIX = "def total(prices): return sum(prices)\n"


@dataclass(frozen=True)
class Agent:
    """The tools of one agent. Its mode and worktree are fixed here, where no model can change them."""

    gate: Client
    mode: str
    worktree: Path

    def write(self, path: str, text: str) -> None:
        self.gate.authorize(mode=self.mode, workspace=self.worktree, tool="write_to_file", path=path)
        (self.worktree / path).write_text(text)

    def shell(self, command: str) -> subprocess.CompletedProcess[str]:
        return self.gate.run(command, mode=self.mode, workspace=self.worktree, timeout=60)


def hire(gate: Client, repository: Path, mode: str) -> Agent:
    worktree = repository.with_name(mode)
    git(repository, "worktree", "add", "-b", mode, worktree)
    print(f"{mode}: {gate.modes.prompt(mode).prompt.strip()}")
    return Agent(gate, mode, worktree)


def merge(repository: Path, agent: Agent) -> list[str]:
    """Merges the agent's branch, unless it changes files that its role may not. Returns those."""
    base = git(repository, "merge-base", "HEAD", agent.mode)
    verify = [MODEGATE, "verify", "--mode", agent.mode, "--since", base, "--workspace", str(agent.worktree)]
    result = subprocess.run(verify, stdout=subprocess.PIPE, text=True)
    if result.returncode == 1:
        return result.stdout.splitlines()
    result.check_returncode()
    git(repository, "merge", "--no-edit", agent.mode)
    return []


def orchestrate(gate: Client, repository: Path) -> None:
    implementer = hire(gate, repository, "implementer")
    writer = hire(gate, repository, "writer")

    # Roles: a file tool is refused what its mode may not edit.
    implementer.write("src/price.py", FIX)
    writer.write("docs/price.md", "# Prices\n\nThe total is their sum.\n")
    with refused("^docs/"):
        writer.write("src/price.py", FIX)

    # Confinement: so is a script, although its command names no file.
    tidied = writer.shell("python3 tidy.py")
    assert tidied.returncode != 0 and "modegate: " in tidied.stderr
    assert (writer.worktree / "src/price.py").read_text() == PROJECT["src/price.py"]
    print("the kernel refused:", tidied.stderr.splitlines()[0])
    for agent in [implementer, writer]:
        agent.shell("git commit --all --message 'Do the task'").check_returncode()

    # Approvals: the call waits for a person.
    with person_answers("reject", "--reason", "Use a branch."), refused("Use a branch."):
        implementer.shell("git push origin HEAD:main")
    assert git(repository, "ls-remote", "origin") == ""
    with person_answers("approve"):
        implementer.shell("git push origin implementer").check_returncode()
    assert "implementer" in git(repository, "ls-remote", "origin")

    # Verify: a change that went round the gate stops the merge.
    (writer.worktree / "src/stray.py").touch()
    assert merge(repository, writer) == ["src/stray.py"]
    (writer.worktree / "src/stray.py").unlink()
    assert merge(repository, writer) == []
    assert merge(repository, implementer) == []

    # A role that may edit nothing can still run the tests.
    reviewer = hire(gate, repository, "reviewer")
    reviewer.shell("python3 test_price.py").check_returncode()
    assert "sum" in (repository / "docs/price.md").read_text()
    print("both branches are merged, and the tests pass")


@contextmanager
def refused(text: str) -> Iterator[None]:
    try:
        yield
    except DeniedError as error:
        assert text in str(error), error
        print("the gate refused:", error)
    else:
        raise AssertionError("the call was allowed")


@contextmanager
def person_answers(*answer: str) -> Iterator[None]:
    """Stands in for a person at another terminal, who answers the next request."""

    def watch() -> None:
        deadline = time.monotonic() + 60
        while not (pending := json.loads(subprocess.check_output([MODEGATE, "approvals", "--json"]))):
            assert time.monotonic() < deadline, "no request came"
            time.sleep(0.1)
        subprocess.check_output([MODEGATE, *answer, pending[0]["id"]])

    with ThreadPoolExecutor() as pool:
        watching = pool.submit(watch)
        yield
        watching.result()


def git(folder: Path, *words: str | Path) -> str:
    return subprocess.check_output(["git", *words], cwd=folder, text=True, stderr=subprocess.STDOUT).strip()


def make_repository(scratch: Path) -> Path:
    repository = scratch / "shop"
    for name, text in PROJECT.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    git(scratch, "init", "--bare", "origin.git")
    git(repository, "init")
    git(repository, "remote", "add", "origin", scratch / "origin.git")
    git(repository, "config", "user.name", "Agent")
    git(repository, "config", "user.email", "agent@example.com")
    git(repository, "add", ".")
    git(repository, "commit", "--message", "Start the shop")
    return repository


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # Keeps the example away from your own settings and approvals.
        home = scratch / "home"
        home.mkdir()
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=str(home), PATH=path)

        repository = make_repository(scratch)
        # The remote is a folder here, so a push has to write outside the worktree.
        flags = ["--local-audit-log", f"--allow-write={scratch}/origin.git"]
        with Client.start(repository, binary=MODEGATE, flags=flags, wait_for_approval=60) as gate:
            orchestrate(gate, repository)


if __name__ == "__main__":
    main()
