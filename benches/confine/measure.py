#!/usr/bin/env python3
"""Measures what `modegate run` costs, and fails if a figure is past its limit.

Each ratio is of medians, from runs that take turns. It needs bwrap, git, cc, make, cargo, go, npm
and pytest, and no network.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MODES = "customModes: [{slug: review, name: Review, roleDefinition: r, groups: [read, command]}]\n"
BUBBLEWRAP = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--"]
PARTS = range(20)
GO_TEST = 'package a\n\nimport "testing"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n'

# For each tool: a command that does the same work each time, and the files of a small project.
PROJECTS = {
    "make": (
        "rm -rf build && make -s -j2 && build/app",
        {
            "Makefile": (
                "build/app: $(patsubst %.c,build/%.o,$(wildcard *.c))\n\tcc -o $@ $^\n"
                "build/%.o: %.c\n\tmkdir -p build && cc -O2 -c -o $@ $<\n"
            ),
            "main.c": "int main(void) { return 0; }\n",
            **{
                f"part{n}.c": f'#include <stdio.h>\nint part{n}(int a) {{ return printf("%d", a); }}\n'
                for n in PARTS
            },
        },
    ),
    "cargo": (
        "rm -rf target && cargo test -q --offline",
        {
            "Cargo.toml": '[package]\nname = "p"\nedition = "2024"\n',
            "src/lib.rs": "".join(
                f"#[test]\nfn part{n}() {{ assert_eq!(vec![1; {n}].len(), {n}); }}\n" for n in PARTS
            ),
        },
    ),
    "go": (
        "go vet ./... && go test -count=1 ./...",
        {
            "go.mod": "module p\n\ngo 1.27\n",
            **{f"part{n}/a_test.go": GO_TEST for n in range(3)},
        },
    ),
    "npm": (
        "npm test --silent",
        {
            "package.json": '{"name": "p", "scripts": {"test": "node --test"}}\n',
            **{f"test/part{n}.js": "require('node:test')('a', () => {})\n" for n in range(5)},
        },
    ),
    "pytest": (
        "pytest -q",
        {
            f"test_part{n}.py": "def test_a(tmp_path):\n    assert (tmp_path / 'a').write_text('a')\n"
            for n in PARTS
        },
    ),
}


@dataclass
class Figure:
    name: str
    value: float
    limit: float
    detail: str


def run(words: list[str], folder: Path, typed: str = "") -> str:
    done = subprocess.run(words, cwd=folder, input=typed, text=True, capture_output=True, check=False)
    if done.returncode != 0 or "modegate:" in done.stderr:
        sys.exit(f"{words} failed in {folder}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def repository(folder: Path, files: dict[str, str]) -> Path:
    policy = {".roomodes": MODES, ".rooignore": ".env\n*.pem\n"}
    ignored = {".gitignore": "build/\ntarget/\nCargo.lock\n__pycache__/\n"}
    for name, text in (files | policy | ignored).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run(["git", "init", "-q"], folder)
    run(["git", "add", "-A"], folder)
    return folder


def add_empty_files(folder: Path, count: int) -> None:
    """Tracks them without having git read each."""
    names = [f"many/{n // 100}/{n}.txt" for n in range(count)]
    for name in names[::100]:
        (folder / name).parent.mkdir(parents=True)
    for name in names:
        os.mknod(folder / name)
    blob = run(["git", "hash-object", "-w", "--stdin"], folder).strip()
    entries = "".join(f"100644 {blob}\t{name}\n" for name in sorted(names))
    run(["git", "update-index", "--index-info"], folder, entries)


class Bench:
    def __init__(self, binary: Path) -> None:
        self.prefix = [str(binary), "run", "--mode", "review", "--"]

    def medians(self, folder: Path, words: list[str], peer: list[str], rounds: int) -> list[float]:
        """In milliseconds, confined and then under the peer. The first round only warms up."""
        times: list[list[float]] = [[], []]
        for _ in range(rounds + 1):
            for prefix, taken in zip([self.prefix, peer], times, strict=True):
                start = time.perf_counter()
                run(prefix + words, folder)
                taken.append(1000 * (time.perf_counter() - start))
        return [statistics.median(taken[1:]) for taken in times]

    def start_up(self, name: str, folder: Path) -> Figure:
        ours, theirs = self.medians(folder, ["true"], BUBBLEWRAP, rounds=200)
        return Figure(name, ours / theirs, 2, f"{ours:.2f} ms, bubblewrap {theirs:.2f} ms")

    def slowdown(self, name: str, folder: Path, command: str, limit: float) -> Figure:
        before = run(["git", "status", "--porcelain"], folder)
        ours, bare = self.medians(folder, ["bash", "-c", command], [], rounds=7)
        run([*self.prefix, "bash", "-c", command], folder)
        if run(["git", "status", "--porcelain"], folder) != before:
            sys.exit(f"{command!r} changed what git shows in {folder}")
        return Figure(name, ours / bare, limit, f"{ours:.0f} ms, bare {bare:.0f} ms")

    def memory(self, folder: Path) -> Figure:
        # A build product makes it read the index. The shell's parent is the supervisor.
        script = "mkdir build && rmdir build && ! grep -r a many && grep VmHWM /proc/$PPID/status"
        kibibytes = int(run([*self.prefix, "bash", "-c", script], folder).split()[1])
        return Figure("supervisor's peak, MB", kibibytes * 1024 / 1e6, 30, "after reading 300,000 files")

    def built_in(self, scratch: Path) -> list[Figure]:
        sources = {f"src/{n // 50}/{n}.py": "value = 1\n" * 400 for n in range(10_000)}
        small = repository(scratch / "small", {})
        searched = repository(scratch / "searched", sources)
        large = repository(scratch / "large", {})
        add_empty_files(large, 300_000)
        os.sync()
        return [
            self.start_up("start-up", small),
            self.start_up("start-up, 300,000 files", large),
            self.slowdown("grep -r, 10,000 files of 4 KB", searched, "! grep -r missing src", 3),
            *(
                self.slowdown(name, repository(scratch / name, files), command, 1.2)
                for name, (command, files) in PROJECTS.items()
            ),
            self.memory(large),
        ]

    def own(self, scratch: Path, project: str, command: str) -> Figure:
        folder = shutil.copytree(project, scratch / "own", symlinks=True)
        (folder / ".roomodes").write_text(MODES)
        return self.slowdown(Path(project).name, folder, command, 1.2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of modegate")
    parser.add_argument(
        "--project", nargs=2, metavar=("DIR", "COMMAND"), help="time a copy of this checkout instead"
    )
    arguments = parser.parse_args()
    bench = Bench(arguments.binary.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.project:
            figures = [bench.own(Path(scratch), *arguments.project)]
        else:
            figures = bench.built_in(Path(scratch))
    print("| Measure | Figure | Limit | From |\n| --- | --- | --- | --- |")
    for figure in figures:
        print(f"| {figure.name} | {figure.value:.2f} | {figure.limit} | {figure.detail} |")
    return int(any(figure.value > figure.limit for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
