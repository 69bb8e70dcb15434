#!/usr/bin/env python3
"""Runs modegate, an empty tonic server, OPA and Cerbos on one policy and the same calls.

Fails if a call does, or if any verdict differs from the expected one. A missed target is only reported.
"""

import argparse
import json
import os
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

OBSERVED = "modegate, audit and metrics"
HOOK_RUNS = 50
# By subject, then by measure.
Figures = dict[str, dict[str, float]]


@dataclass
class Subject:
    name: str
    protocol: str
    server: Server
    load: str = "saturate"
    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))


class Driver:
    def __init__(self, rig: Rig, binary: Path) -> None:
        self._rig = rig
        self._binary = binary
        self._calls = workload.write_json(rig.folder / "calls.json", rig.calls)

    def run(self, seconds: float, *arguments: str) -> dict[str, float]:
        load = [f"--calls={self._calls}", f"--workspace={self._rig.workspace}", f"--seconds={seconds}"]
        return dict(json.loads(self._rig.run([self._binary, *arguments, *load], seconds + 120)))

    def openat2(self, seconds: float) -> float:
        """Microseconds of CPU, as the servers' cost is."""
        before = os.times()
        calls = self.run(seconds, "openat2")["calls"]
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return cpu / calls * 1e6

    def latency(self, subject: Subject, seconds: float) -> None:
        report = self.run(seconds, "pace", subject.protocol, str(subject.server.port))
        subject.samples["p99"].append(report["p99"] * 1e6)
        subject.samples["memory"] = [subject.server.peak_megabytes()]

    def throughput(self, subject: Subject, seconds: float) -> None:
        before = subject.server.cpu_seconds()
        report = self.run(seconds, subject.load, subject.protocol, str(subject.server.port))
        cpu = subject.server.cpu_seconds() - before
        subject.samples["rate"].append(report["calls"] / report["seconds"])
        subject.samples["cpu"].append(cpu / report["calls"] * 1e6)
        subject.samples["busy"].append(cpu / report["seconds"] * 100)


def start_subjects(rig: Rig, modegate: Path, driver: Path, opa: Path, cerbos: Path) -> list[Subject]:
    plain = rig.start_modegate(modegate)
    observed = rig.start_modegate(
        modegate, "--audit-log", rig.folder / "audit.log", "--http", loopback(free_port())
    )
    port = free_port()
    return [
        Subject("modegate", "modegate", plain),
        Subject(OBSERVED, "modegate", observed),
        Subject("empty tonic server", "empty", rig.start(port, [driver, "empty", str(port)])),
        Subject("modegate stream", "modegate", plain, "stream"),
        Subject("modegate batches of 100", "modegate", plain, "batch"),
        *(Subject("OPA", "opa", peers.start_opa(rig, opa, gogc)) for gogc in peers.GARBAGE_COLLECTION),
        *(
            Subject("Cerbos", "cerbos", peers.start_cerbos(rig, cerbos, gogc))
            for gogc in peers.GARBAGE_COLLECTION
        ),
    ]


def measure_servers(driver: Driver, subjects: list[Subject], seconds: float, rounds: int) -> Figures:
    """Rounds take turns, so that a slow spell hits all alike. Latency goes first, for its memory peak."""
    unary = [subject for subject in subjects if subject.load == "saturate" and subject.name != OBSERVED]
    for subject in unary * rounds:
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


def measure_hooks(rig: Rig, modegate: Path, opa: Path) -> tuple[float, float]:
    """Median milliseconds from start to exit, for modegate and for OPA."""

    def timed(command: Command, request: object, statuses: tuple[int, int], allowed: bool) -> float:
        status, seconds = rig.time(command, workload.write_json(rig.folder / "input.json", request))
        if status != statuses[0 if allowed else 1]:
            raise SystemExit(f"wrong verdict, exit status {status}, from {command[0]} for {request}")
        return seconds * 1000

    hook: Command = [modegate, "hook", "claude-code", "--workspace", rig.workspace]
    evaluate: Command = [
        opa,
        "eval",
        "--fail",
        "--stdin-input",
        "--data",
        peers.rego_file(rig),
        "data.gate.allow = true",
    ]
    ours, theirs = [], []
    for call in rig.calls[:HOOK_RUNS]:
        payload = {
            "hook_event_name": "PreToolUse",
            "cwd": str(rig.workspace),
            "tool_name": "Read" if call["tool"] == workload.READ else "Write",
            "tool_input": {"file_path": str(rig.workspace / call["path"])},
        }
        ours.append(timed([*hook, "--mode", call["mode"]], payload, (0, 2), call["allowed"]))
        theirs.append(timed(evaluate, call, (0, 1), call["allowed"]))
    return median(ours), median(theirs)


def print_figures(figures: Figures) -> None:
    columns = [
        ("rate", "decisions/s", ",.0f"),
        ("cpu", "CPU us each", ".2f"),
        ("busy", "core busy %", ".0f"),
        ("p99", "p99 us", ",.0f"),
        ("memory", "peak MB", ".1f"),
    ]
    print(f"{'':28}" + "".join(f"{heading:>13}" for _, heading, _ in columns))
    for name, row in figures.items():
        print(f"{name:28}" + "".join(f"{row[key]:13{style}}" for key, _, style in columns if key in row))


def print_ratios(figures: Figures, openat2: float, hook_speedup: float) -> None:
    def ratio(measure: str, name: str, other: str) -> float:
        return figures[name][measure] / figures[other][measure]

    cpu_floor = figures["empty tonic server"]["cpu"] + openat2
    rows = [
        ("unary rate / OPA", ratio("rate", "modegate", "OPA"), "at least", 6),
        ("unary rate / Cerbos", ratio("rate", "modegate", "Cerbos"), "at least", 12),
        ("unary CPU / (empty + openat2)", figures["modegate"]["cpu"] / cpu_floor, "at most", 1.15),
        ("stream rate / OPA", ratio("rate", "modegate stream", "OPA"), "at least", 12),
        ("batch rate / OPA", ratio("rate", "modegate batches of 100", "OPA"), "at least", 12),
        ("p99 / OPA", ratio("p99", "modegate", "OPA"), "at most", 1),
        ("p99 / Cerbos", ratio("p99", "modegate", "Cerbos"), "at most", 1),
        ("p99 / empty", ratio("p99", "modegate", "empty tonic server"), "at most", 1.25),
        ("peak memory / OPA", ratio("memory", "modegate", "OPA"), "at most", 0.5),
        ("opa eval time / hook time", hook_speedup, "at least", 6),
        ("rate with audit and metrics / without", ratio("rate", OBSERVED, "modegate"), "at least", 0.8),
    ]
    for name, value, bound, target in rows:
        is_met = value >= target if bound == "at least" else value <= target
        print(f"{name:40}{value:7.2f}   {f'{bound} {target}':15}{'met' if is_met else 'MISSED'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modegate", type=programs.given, help="a built binary (default: build a release one)"
    )
    parser.add_argument(
        "--driver", type=programs.given, help="the built `driver` example (default: the same)"
    )
    parser.add_argument("--seconds", type=float, default=1, help="the length of each run")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each kind; the median counts")
    parser.add_argument(
        "--chart", type=Path, metavar="SVG", help="write a chart, such as docs/performance.svg"
    )
    options = parser.parse_args()
    modegate = options.modegate or programs.build("bin", "modegate")
    driver_binary = options.driver or programs.build("example", "driver")
    opa, cerbos = programs.opa(), programs.cerbos()

    with set_up() as rig:
        hook, opa_eval = measure_hooks(rig, modegate, opa)
        driver = Driver(rig, driver_binary)
        subjects = start_subjects(rig, modegate, driver_binary, opa, cerbos)
        figures = measure_servers(driver, subjects, options.seconds, options.rounds)
        openat2 = median(driver.openat2(options.seconds / 3) for _ in range(options.rounds))
        denials = sum(not call["allowed"] for call in rig.calls)
        print(f"modegate, OPA and Cerbos agree on all {len(rig.calls):,} calls; {denials:,} are denials.\n")

    print_figures(figures)
    print(f"\nopenat2 and close: {openat2:.2f} us. Hook: {hook:.2f} ms. opa eval: {opa_eval:.2f} ms.\n")
    print_ratios(figures, openat2, opa_eval / hook)
    if options.chart:
        rates = {name: row["rate"] for name, row in figures.items() if name != OBSERVED}
        options.chart.write_text(
            chart.bars("Decisions a second on one core (unary calls unless stated)", rates)
        )


if __name__ == "__main__":
    main()
