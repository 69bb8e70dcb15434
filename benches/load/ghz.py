#!/usr/bin/env python3
"""Load-tests modegate with ghz on varied calls. Fails if any call does."""

import argparse
import json

import programs
import workload
from rig import Command, loopback, set_up

# ghz saturates its core long before the server does, so CPU a call says more than the rate.
RUNS = {
    "flat out": ["--concurrency=64", "--connections=4"],
    "2,000 a second": ["--concurrency=8", "--rps=2000"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--modegate", type=programs.given, help="a built binary (default: build a release one)"
    )
    parser.add_argument("--seconds", type=float, default=10, help="the length of each run")
    options = parser.parse_args()
    modegate, ghz = options.modegate or programs.build("bin", "modegate"), programs.ghz()

    with set_up(seed=1) as rig:
        server = rig.start_modegate(modegate)
        requests = [{"mode": call["mode"], "tool": call["tool"], "path": call["path"]} for call in rig.calls]
        command: Command = [
            *(ghz, loopback(server.port), "--insecure", "--format=json", "--cpus=1"),
            "--call=modegate.v1.AuthorizationService/Authorize",
            f"--data-file={workload.write_json(rig.folder / 'requests.json', requests)}",
            *("--disable-template-data", "--disable-template-functions"),
            *(f"--duration={options.seconds}s", "--duration-stop=wait"),
        ]
        print(f"{'':16}{'calls':>9}{'calls/s':>9}{'p50 ms':>9}{'p99 ms':>9}{'server CPU a call':>20}")
        for name, flags in RUNS.items():
            before = server.cpu_seconds()
            report = json.loads(rig.run([*command, *flags], options.seconds + 120))
            cpu = server.cpu_seconds() - before
            count, statuses = report["count"], report["statusCodeDistribution"]
            if statuses != {"OK": count}:
                raise SystemExit(f"calls failed: {statuses} {report['errorDistribution']}")
            latency = {entry["percentage"]: entry["latency"] / 1e6 for entry in report["latencyDistribution"]}
            rates = f"{count:9,}{report['rps']:9,.0f}{latency[50]:9.2f}{latency[99]:9.2f}"
            print(f"{name:16}{rates}{cpu / count * 1e6:17.1f} us")
        print(f"No errors. The server's memory peaked at {server.peak_megabytes():.0f} MB.")


if __name__ == "__main__":
    main()
