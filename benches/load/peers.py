"""OPA and Cerbos, on loopback, with all that costs time or calls home turned off."""

from pathlib import Path

import workload
from rig import Rig, Server, free_port, loopback

# Go's default, and one that trades memory for speed. A peer is credited with the better on each measure.
GARBAGE_COLLECTION = ["100", "800"]


def rego_file(rig: Rig) -> Path:
    file = rig.folder / "gate.rego"
    file.write_text(workload.rego())
    return file


def start_opa(rig: Rig, binary: Path, gogc: str) -> Server:
    port = free_port()
    flags = ["--skip-version-check", "--log-level=error", "--optimize-store-for-read-speed"]
    return rig.start(
        port, [binary, "run", "--server", f"--addr={loopback(port)}", *flags, rego_file(rig)], GOGC=gogc
    )


def start_cerbos(rig: Rig, binary: Path, gogc: str) -> Server:
    port = free_port()
    policy = workload.write_json(rig.folder / "cerbos/file.json", workload.cerbos_policy())
    settings = {
        "server": {
            "grpcListenAddr": loopback(port),
            "httpListenAddr": loopback(free_port()),
            "metricsEnabled": False,
            "apiExplorerEnabled": False,
        },
        "storage": {"driver": "disk", "disk": {"directory": str(policy.parent), "watchForChanges": False}},
        "audit": {"enabled": False},
        "schema": {"enforcement": "none"},
        "telemetry": {"disabled": True},
    }
    config = workload.write_json(rig.folder / f"cerbos-{port}.yaml", settings)
    return rig.start(port, [binary, "server", f"--config={config}", "--log-level=error"], GOGC=gogc)
