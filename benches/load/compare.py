#!/usr/bin/env python3
"""Runs modegate, its last release, an empty tonic server, OPA and Cerbos on one policy and the same calls.

Fails if a call does, or if any verdict differs from the expected one.
"""

import argparse
import json
import random
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import chart
import peers
import programs
import workload
from rig import Command, Rig, Server, free_port, loopback, set_up

LAST_RELEASE = "df5a8b1"
HOOK_RUNS = 100
OURS, RELEASE, EMPTY = "modegate", "last release", "empty tonic server"
# By subject, then by measure.
type Figures = dict[str, dict[str, float]]


@dataclass
class Subject:
    name: str
    protocol: str
    server: Server
    load: str = "saturate"
    flags: tuple[str, ...] = ()
    has_latency: bool = False
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


class Driver:
    def __init__(self, rig: Rig, binary: Path) -> None:
        self._rig = rig
        self._binary = binary
        self._calls = workload.write_json(rig.folder / "calls.json", rig.calls)

    def run(self, load: str, subject: Subject, seconds: float) -> dict[str, float]:
        command: Command = [self._binary, load, subject.protocol, str(subject.server.port), *subject.flags]
        command += [f"--calls={self._calls}", f"--seconds={seconds}"]
        return dict(json.loads(self._rig.run(command, seconds + 120)))

    def latency(self, subject: Subject, seconds: float) -> None:
        report = self.run("pace", subject, seconds)
        subject.samples["p99"].append(report["p99"] * 1e6)
        subject.samples["memory"] = [subject.server.peak_megabytes()]

    def throughput(self, subject: Subject, seconds: float) -> None:
        before = subject.server.cpu_seconds()
        report = self.run(subject.load, subject, seconds)
        cpu = subject.server.cpu_seconds() - before
        subject.samples["rate"].append(report["calls"] / report["seconds"])
        subject.samples["cpu"].append(cpu / report["calls"] * 1e6)
        subject.samples["busy"].append(cpu / report["seconds"] * 100)
        subject.samples["loaded"] = [subject.server.peak_megabytes()]


def each_rpc(name: str, protocol: str, server: Server) -> list[Subject]:
    return [
        Subject(name, protocol, server, has_latency=True),
        Subject(f"{name}, stream", protocol, server, "stream"),
        Subject(f"{name}, batches", protocol, server, "batch"),
    ]


def start_build(rig: Rig, name: str, binary: Path) -> list[Subject]:
    """Unseen paths get a server of their own, since they would empty the other's caches."""
    cold = rig.start_modegate(binary)
    return [
        *each_rpc(name, "modegate", rig.start_modegate(binary)),
        Subject(f"{name}, unseen", "modegate", cold, flags=("--unseen",)),
        Subject(f"{name}, unseen stream", "modegate", cold, "stream", ("--unseen",)),
    ]


def start_subjects(rig: Rig, builds: dict[str, Path], driver: Path) -> list[Subject]:
    subjects = [subject for name, binary in builds.items() for subject in start_build(rig, name, binary)]
    flags: Command = ["--audit-log", rig.folder / "audit.log", "--http", loopback(free_port())]
    subjects.append(
        Subject(f"{OURS}, audit and metrics", "modegate", rig.start_modegate(builds[OURS], *flags))
    )
    port = free_port()
    subjects += each_rpc(EMPTY, "empty", rig.start(port, [driver, "empty", str(port)]))
    for gogc in peers.GARBAGE_COLLECTION:
        opa = peers.start_opa(rig, programs.opa(), gogc)
        cerbos = peers.start_cerbos(rig, programs.cerbos(), gogc)
        subjects.append(Subject("OPA", "opa", opa, has_latency=True))
        subjects.append(Subject("Cerbos", "cerbos", cerbos, has_latency=True))
    return subjects


def measure_servers(driver: Driver, subjects: list[Subject], seconds: float, rounds: int) -> Figures:
    """Rounds take turns, so that a slow spell hits all alike. Latency goes first, for its memory peak."""
    for subject in [subject for subject in subjects if subject.has_latency] * rounds:
        driver.latency(subject, seconds)
    print("Latency is measured.", file=sys.stderr)
    for subject in subjects * rounds:
        driver.throughput(subject, seconds)
    figures: Figures = defaultdict(dict)
    for subject in subjects:
        for measure, samples in subject.samples.items():
            best = max if measure in ("rate", "busy") else min
            value = median(samples)
            figures[subject.name][measure] = best(value, figures[subject.name].get(measure, value))
    return figures


def measure_hooks(rig: Rig, builds: dict[str, Path]) -> Figures:
    """Median milliseconds from start to exit. modegate writes its audit log, and OPA none."""

    def timed(command: Command, request: object, statuses: tuple[int, int], allowed: bool) -> float:
        status, seconds = rig.time(command, workload.write_json(rig.folder / "input.json", request))
        if status != statuses[0 if allowed else 1]:
            raise SystemExit(f"wrong verdict, exit status {status}, from {command[0]} for {request}")
        return seconds * 1000

    logs = {OURS: rig.folder / ".local/state/modegate/audit/audit.jsonl", RELEASE: rig.folder / "hook.log"}
    log_flags: dict[str, Command] = {OURS: ["--local-audit-log"], RELEASE: ["--audit-log", logs[RELEASE]]}
    evaluate: Command = [programs.opa(), "eval", "--fail", "--stdin-input", "--data", peers.rego_file(rig)]
    times: dict[str, list[float]] = defaultdict(list)
    for call in rig.calls[:HOOK_RUNS]:
        payload = {
            "hook_event_name": "PreToolUse",
            "cwd": str(rig.workspace),
            "tool_name": "Read" if call["tool"] == workload.READ else "Write",
            "tool_input": {"file_path": str(rig.workspace / call["path"])},
        }
        for name, binary in builds.items():
            hook: Command = [binary, "hook", "claude-code", "--workspace", rig.workspace, *log_flags[name]]
            times[name].append(timed([*hook, "--mode", call["mode"]], payload, (0, 2), call["allowed"]))
        times["OPA"].append(timed([*evaluate, "data.gate.allow = true"], call, (0, 1), call["allowed"]))
    for name in builds:
        if len(logs[name].read_text().splitlines()) != HOOK_RUNS:
            raise SystemExit(f"the hook of {name} did not record each call once")
    return {name: {"hook": median(samples)} for name, samples in times.items()}


def print_figures(figures: Figures) -> None:
    columns = [
        ("rate", "decisions/s", ",.0f"),
        ("cpu", "CPU us each", ".2f"),
        ("busy", "core busy %", ".0f"),
        ("p99", "p99 us", ",.0f"),
        ("memory", "MB paced", ".1f"),
        ("loaded", "MB flat out", ".1f"),
        ("hook", "hook ms", ".2f"),
    ]
    print(f"{'':30}" + "".join(f"{heading:>12}" for _, heading, _ in columns))
    for name, row in figures.items():
        cells = (f"{row[key]:12{style}}" if key in row else " " * 12 for key, _, style in columns)
        print(f"{name:30}{''.join(cells)}".rstrip())


def print_ratios(figures: Figures) -> None:
    rpcs = ["", ", stream", ", batches"]
    rows = [
        *(("rate", OURS + rpc, "OPA") for rpc in rpcs),
        ("rate", OURS, "Cerbos"),
        *(("rate", OURS + rpc, EMPTY + rpc) for rpc in rpcs),
        *(("rate", OURS + load, RELEASE + load) for load in [*rpcs, ", unseen", ", unseen stream"]),
        ("rate", f"{OURS}, audit and metrics", OURS),
        ("p99", OURS, EMPTY),
        ("p99", OURS, "OPA"),
        ("memory", "OPA", OURS),
        ("loaded", "OPA", OURS),
        ("hook", "OPA", OURS),
        ("hook", RELEASE, OURS),
    ]
    for measure, name, other in rows:
        if name in figures and other in figures:
            print(f"{figures[name][measure] / figures[other][measure]:8.2f}  {measure}: {name} / {other}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modegate", type=programs.given, help="a built binary (default: build a release one)"
    )
    parser.add_argument(
        "--driver", type=programs.given, help="the built `driver` example (default: the same)"
    )
    parser.add_argument(
        "--release",
        default=LAST_RELEASE,
        help="the binary to compare with, or a revision to build it from; '' for none",
    )
    parser.add_argument("--seed", type=int, help="repeat a run's workload (default: a new one)")
    parser.add_argument("--seconds", type=float, default=1, help="the length of each run")
    parser.add_argument("--rounds", type=int, default=7, help="runs of each kind; the median counts")
    parser.add_argument(
        "--chart", type=Path, metavar="SVG", help="write a chart, such as docs/performance.svg"
    )
    options = parser.parse_args()
    builds = {OURS: options.modegate or programs.build("bin", "modegate")}
    if options.release:
        builds[RELEASE] = programs.release(options.release)
    driver_binary = options.driver or programs.build("example", "driver")
    seed = random.randrange(1_000_000) if options.seed is None else options.seed

    with set_up(seed) as rig:
        subjects = start_subjects(rig, builds, driver_binary)
        figures = measure_servers(Driver(rig, driver_binary), subjects, options.seconds, options.rounds)
        for name, row in measure_hooks(rig, builds).items():
            figures[name] |= row
        denials = sum(not call["allowed"] for call in rig.calls)
        print(f"Seed {seed}: {len(rig.calls):,} calls, {denials:,} denials. Every verdict was as expected.\n")

    print_figures(figures)
    print()
    print_ratios(figures)
    if options.chart:
        shown = [OURS, f"{OURS}, stream", f"{OURS}, batches", EMPTY, "OPA", "Cerbos"]
        rates = {name: figures[name]["rate"] for name in shown}
        options.chart.write_text(
            chart.bars("Decisions a second on one core (unary calls unless stated)", rates)
        )


if __name__ == "__main__":
    main()
