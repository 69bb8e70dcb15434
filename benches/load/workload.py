"""One policy, in each server's language, and varied calls on files that exist."""

import json
import random
import re
import subprocess
from pathlib import Path
from typing import Any, TypedDict

READ, EDIT = "read_file", "write_to_file"
# Every mode reads anything, and edits what its pattern matches.
MODES = {
    "writer": r"^(handbook|site)/.*\.(rst|md|txt)$",
    "qa": r"(^|/)(spec|fixtures)/|_test\.(go|py)$",
    "backend": r"^(cmd|internal|services)/.*\.(go|py|sql|proto)$",
    "infra": r"^deploy/|\.(tf|ya?ml)$",
    "auditor": None,
}
FILES = 4000
FOLDERS = 600
_TOPS = ["cmd", "internal", "internal", "services", "services", "handbook", "site", "deploy", "spec"]
_SYLLABLES = ["ac", "bel", "cor", "dun", "ex", "fin", "gra", "hul", "in", "jo", "ker", "lo", "mis", "ter"]
_ENDINGS = [".go", ".go", ".py", "_test.go", "_test.py", ".sql", ".proto", ".md", ".rst", ".yaml", ".tf"]


class Call(TypedDict):
    mode: str
    tool: str
    path: str
    allowed: bool


def make_calls(seed: int) -> list[Call]:
    """One call a file, in a tree that the seed makes up. About 30% are denials."""
    rng = random.Random(seed)

    def word() -> str:
        return "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 4)))

    folders = list(_TOPS)
    while len(folders) < FOLDERS:
        parent = rng.choice(folders)
        if parent.count("/") < 5:
            folders.append(f"{parent}/{'fixtures' if rng.random() < 0.02 else word()}")
    calls: list[Call] = []
    for number in range(FILES):
        path = f"{rng.choice(folders)}/{word()}{number}{rng.choice(_ENDINGS)}"
        editors = [mode for mode, pattern in MODES.items() if pattern and re.search(pattern, path)]
        mode = rng.choice(editors if editors and rng.random() < 0.63 else list(MODES))
        tool = EDIT if rng.random() < 0.7 else READ
        calls.append({"mode": mode, "tool": tool, "path": path, "allowed": tool == READ or mode in editors})
    return calls


def write_json(file: Path, content: object) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))
    return file


def write_workspace(root: Path, calls: list[Call]) -> Path:
    modes = []
    for mode, pattern in MODES.items():
        groups = ["read", ["edit", {"fileRegex": pattern}]] if pattern else ["read"]
        modes.append({"slug": mode, "name": mode, "roleDefinition": mode, "groups": groups})
    write_json(root / ".roomodes", {"customModes": modes})
    for call in calls:
        (root / call["path"]).parent.mkdir(parents=True, exist_ok=True)
        (root / call["path"]).touch()
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return root


def rego() -> str:
    """Equality tests come first in each rule, so that OPA indexes them."""
    lines = ["package gate", "default allow := false"]
    for mode, pattern in MODES.items():
        lines.append(f'allow if {{ input.mode == "{mode}"; input.tool == "{READ}" }}')
        if pattern:
            match = f"regex.match(`{pattern}`, input.path)"
            lines.append(f'allow if {{ input.mode == "{mode}"; input.tool == "{EDIT}"; {match} }}')
    return "\n".join(lines)


def cerbos_policy() -> dict[str, Any]:
    """A mode is a role, a tool an action, and a path a resource's id."""
    rules: list[dict[str, Any]] = [{"roles": list(MODES), "actions": [READ], "effect": "EFFECT_ALLOW"}]
    for mode, pattern in MODES.items():
        if pattern:
            condition = {"match": {"expr": f"R.id.matches(r'{pattern}')"}}
            rules.append(
                {"roles": [mode], "actions": [EDIT], "effect": "EFFECT_ALLOW", "condition": condition}
            )
    policy = {"resource": "file", "version": "default", "rules": rules}
    return {"apiVersion": "api.cerbos.dev/v1", "resourcePolicy": policy}
