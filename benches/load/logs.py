#!/usr/bin/env python3
"""Times `report` and `replay --all` on a long audit log, beside `wc -l` and a bare parse in Python."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import programs
import workload
from rig import Command, Rig, set_up

_PARSE = "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)"


def write_log(rig: Rig, modegate: Path, records: int) -> Path:
    """One call in five is a command, and every path is new, so that remembering verdicts cannot help."""
    calls, log = rig.folder / "calls.jsonl", rig.folder / "audit.jsonl"
    with calls.open("w") as output:
        for number in range(records):
            call = rig.calls[number % len(rig.calls)]
            folder, name = call["path"].rsplit("/", 1)
            path = f"{folder}/{number}-{name}"
            line: dict[str, object] = {"mode": call["mode"], "tool": call["tool"], "path": path}
            if number % 5 == 0:
                line = {"mode": "code", "tool": "execute_command", "arguments": {"command": f"cat {path}"}}
            print(json.dumps(line), file=output)
    check: Command = [modegate, "check", "--jsonl", "--workspace", rig.workspace, "--audit-log", log]
    with calls.open() as lines:
        subprocess.run(check, env=rig.environment, stdin=lines, stdout=subprocess.DEVNULL)
    return log


def measure(rig: Rig, name: str, command: Command, status: int = 0) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, env=rig.environment, cwd=rig.workspace, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        raise SystemExit(f"{name} exited with {process.returncode}")
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{name:16}{seconds:7.2f} s{cpu:7.2f} s of CPU{usage.ru_maxrss / 1024:6.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modegate", type=programs.given, help="a built binary (default: build a release one)"
    )
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    modegate = options.modegate or programs.build("bin", "modegate")

    with set_up(seed=1) as rig:
        log = write_log(rig, modegate, options.records)
        report = json.loads(rig.run([modegate, "report", log, "--json"], timeout=300))
        if sum(report["totals"].values()) != options.records:
            raise SystemExit(f"the report counts {report['totals']}")
        print(f"{options.records:,} records in {log.stat().st_size / 1e6:.0f} MB.")
        print("Peak memory is never below this script's own, which a child starts with.\n")
        measure(rig, "wc -l", ["wc", "-l", log])
        measure(rig, "Python's json", [sys.executable, "-c", _PARSE, log])
        measure(rig, "report", [modegate, "report", log])
        read_only = {"slug": "default", "name": "D", "roleDefinition": "r", "groups": ["read", "command"]}
        ceiling = workload.write_json(rig.folder / "ceiling.yaml", {"customModes": [read_only]})
        measure(rig, "replay --all", [modegate, "replay", log, "--all", "--ceiling", ceiling], status=1)


if __name__ == "__main__":
    main()
