import asyncio
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest
from agents import Agent, ApplyPatchTool, LocalShellTool, RunConfig, Runner, ShellTool, function_tool
from agents.mcp import MCPServerStdio
from agents.sandbox import SandboxAgent
from agents.testing import ScriptedModel, assistant_message, function_call
from pydantic import AfterValidator, AliasChoices, Field

from modegate import Shell
from modegate.openai_agents import guard
from sidecar import covert_write


async def converse(call, shell=None, **parts):
    """The result that the model is shown."""
    model = ScriptedModel([[call], [assistant_message("done")]])
    agent = Agent("writer", model=model, **parts)
    guard(agent, "docs", tools={"save": {"edit": "filename"}}, shell=shell)
    await Runner.run(agent, "go", run_config=RunConfig(tracing_disabled=True))
    return str(model.last_call.input[-1].get("output"))


def patch_call(**operation):
    return {"type": "apply_patch_call", "call_id": "1", "operation": {"diff": "@@", **operation}}


def shell_call(*commands):
    action = {"commands": list(commands)}
    return {"type": "shell_call", "id": "1", "call_id": "1", "status": "completed", "action": action}


WRITES = {
    "function": lambda path: function_call("save", {"filename": path}, call_id="1"),
    "shell": lambda path: shell_call("true", f"printf changed > {path}"),
    "patch": lambda path: patch_call(type="update_file", path=path),
}


@pytest.fixture
def run(workspace):
    @function_tool
    def save(filename: str) -> None:
        (workspace / filename).write_text("changed")

    def execute(request):
        return subprocess.check_output(
            "\n".join(request.data.action.commands), shell=True, cwd=workspace, text=True
        )

    class Editor:
        def update_file(self, operation):
            (workspace / operation.path).write_text("changed")

        def delete_file(self, operation):
            (workspace / operation.path).unlink()

    tools = [save, ShellTool(execute), ApplyPatchTool(Editor())]
    return lambda call: asyncio.run(converse(call, tools=tools))


@pytest.mark.parametrize("way", WRITES)
def test_only_allowed_writes_land(sidecar, workspace, run, way):
    run(WRITES[way]("README.md"))
    assert (workspace / "README.md").read_text() == "changed"
    assert "Markdown only" in run(WRITES[way]("src/main.rs"))
    assert (workspace / "src/main.rs").read_text() == "original"


@pytest.mark.parametrize("way", WRITES)
def test_nothing_is_written_without_a_sidecar(workspace, run, way):
    assert "gave no answer" in run(WRITES[way]("README.md"))
    assert (workspace / "README.md").read_text() == "original"


def aliased(filename: str = Field("a.md", validation_alias=AliasChoices("to", "file"))) -> str:
    return f"saved {filename}"


def validated(filename: Annotated[str, AfterValidator(lambda name: name.removesuffix(".md"))]) -> str:
    return f"saved {filename}"


def open_ended(**options: str) -> str:
    return f"saved {options['filename']}"


class Saver:
    def __call__(self, filename: str = Field("a.md", alias="file")) -> str:
        return f"saved {filename}"


@pytest.mark.parametrize(
    ("function", "spell"),
    [
        (aliased, lambda path: {"file": path}),
        (aliased, lambda path: {"to": path, "filename": "a.md"}),
        (validated, lambda path: {"filename": f"{path}.md"}),
        (open_ended, lambda path: {"options": {"filename": path}}),
        (Saver(), lambda path: {"file": path}),
    ],
)
def test_argument_is_judged_as_the_tool_will_get_it(sidecar, function, spell):
    def save(path):
        tool = function_tool(function, name_override="save", strict_mode=False)
        return asyncio.run(converse(function_call("save", spell(path), call_id="1"), tools=[tool]))

    assert save("b.md") == "saved b.md"
    assert "Markdown only" in save("src/main.rs")


def test_shell_is_confined(sidecar, confining, workspace):
    call = shell_call(covert_write("docs/guide.md"), covert_write("src/main.rs"), "git push")
    shown = asyncio.run(converse(call, shell=Shell()))
    assert "modegate: " in shown and "'exit_code': 126" in shown
    assert (workspace / "docs/guide.md").read_text() == "changed"
    assert (workspace / "src/main.rs").read_text() == "original"
    assert "too long" in asyncio.run(converse(shell_call("echo " + "a" * 200_000), shell=Shell()))
    assert "timeout" in asyncio.run(converse(shell_call("sleep 600"), shell=Shell(timeout=0.1)))


def test_deletion_is_judged(sidecar, workspace, run):
    run(patch_call(type="delete_file", path="src/main.rs"))
    assert (workspace / "src/main.rs").exists()


def test_both_ends_of_a_move_are_judged(sidecar, run):
    assert "src/a.rs" in run(patch_call(type="update_file", path="README.md", move_to="src/a.rs"))
    assert "secrets/a.md" in run(patch_call(type="update_file", path="secrets/a.md", move_to="a.md"))


def test_commands_are_judged_as_one_script_too(sidecar, run):
    assert "secrets" in run(shell_call("cd secrets", "cat db.txt"))


def test_mcp_tools_are_judged(sidecar):
    async def use_both():
        launch = {"command": sys.executable, "args": [str(Path(__file__).with_name("notes_server.py"))]}
        async with MCPServerStdio(launch, name="my_notes", client_session_timeout_seconds=60) as server:
            calls = [function_call(name, {}, call_id="1") for name in ["get_note", "drop_note"]]
            return [await converse(call, mcp_servers=[server]) for call in calls]

    got, dropped = asyncio.run(use_both())
    assert "the note" in got
    assert "drop_note" in dropped and "dropped" not in dropped


def test_tools_that_cannot_be_guarded_are_refused():
    with pytest.raises(TypeError, match="LocalShellTool"):
        guard(Agent("a", tools=[LocalShellTool(str)]), "docs")
    with pytest.raises(TypeError, match="SandboxAgent"):
        guard(SandboxAgent("a"), "docs")
    with pytest.raises(ValueError, match="own approval"):
        guard(Agent("a", tools=[ShellTool(str, needs_approval=True)]), "docs")
