import asyncio
from pathlib import Path
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import InjectedToolCallId, tool
from pydantic import AliasChoices, AliasPath, BaseModel, Field, field_validator

from modegate import AsyncClient, Client, Shell
from modegate.langchain import ModegateMiddleware
from sidecar import covert_write, modegate, pending_requests

RULES = {
    "save": {"edit": "filename"},
    "merge": {"read": "sources", "edit": "target"},
    "find": {"search": "folder"},
    "fetch": {"browser": "url"},
    "shell": {"command": "line"},
    "add": {},
    "get_note": {"mcp": "my_notes"},
    "drop_note": {"mcp": "my_notes"},
}


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


def run(tool_, arguments, *, asynchronous=False, **options):
    """The result that the model is shown. Without a tool, the call is to the middleware's own."""
    call = {"name": tool_.name if tool_ else "shell", "args": arguments, "id": "1"}
    model = ScriptedModel(messages=iter([AIMessage("", tool_calls=[call]), "done"]))
    gate = ModegateMiddleware("docs", **{"tools": RULES, **options})
    agent = create_agent(model, [tool_] if tool_ else [], middleware=[gate])
    start = {"messages": ["go"]}
    state = asyncio.run(agent.ainvoke(start)) if asynchronous else agent.invoke(start)
    return state["messages"][2]


def anything(name):
    return tool(name, description=name, args_schema={"type": "object", "properties": {}})(lambda **_: "ran")


@pytest.fixture
def save(workspace):
    @tool
    def save(filename: str = "src/main.rs") -> str:
        """Saves a file."""
        (workspace / filename).write_text("changed")
        return "saved"

    return save


@pytest.mark.parametrize(("asynchronous", "client"), [(False, Client), (True, Client), (True, AsyncClient)])
def test_only_allowed_writes_land(sidecar, workspace, save, asynchronous, client):
    run(save, {"filename": "README.md"}, asynchronous=asynchronous, client=client())
    assert (workspace / "README.md").read_text() == "changed"
    result = run(save, {"filename": "src/main.rs"}, asynchronous=asynchronous, client=client())
    assert result.status == "error" and r"\.md$" in result.content
    assert (workspace / "src/main.rs").read_text() == "original"


def test_default_argument_is_judged(sidecar, save):
    assert "src/main.rs" in run(save, {}).content


def saving(field, **config):
    class Arguments(BaseModel, **config):
        filename: Path = field

    return tool("save", description="Saves.", args_schema=Arguments)(lambda filename: f"saved {filename}")


@pytest.mark.parametrize(
    ("save", "spell"),
    [
        (saving(Field("a.md", alias="file")), lambda path: {"file": path}),
        (saving(Field("a.md", alias="file")), lambda path: {"file": path, "filename": "a.md"}),
        (saving(Field("a.md", alias="file"), validate_by_name=True), lambda path: {"filename": path}),
        (saving(Field("a.md", validation_alias=AliasChoices("to", "file"))), lambda path: {"file": path}),
        (saving(Field("a.md", validation_alias=AliasPath("files", 0))), lambda path: {"files": [path]}),
        (saving(Field("a.md"), alias_generator=str.upper), lambda path: {"FILENAME": path}),
    ],
)
def test_argument_is_judged_under_whichever_name_the_tool_takes(sidecar, save, spell):
    assert run(save, spell("b.md")).content == "saved b.md"
    assert r"\.md$" in run(save, spell("src/main.rs")).content


def test_default_is_judged_if_the_tool_ignores_the_name_given(sidecar):
    save = saving(Field(default_factory=lambda: "src/main.rs", alias="file"))
    assert r"\.md$" in run(save, {"filename": "a.md"}).content


def test_rule_may_name_the_alias(sidecar):
    save = saving(Field("src/main.rs", alias="file"))
    assert run(save, {"file": "b.md"}, tools={"save": {"edit": "file"}}).content == "saved b.md"


def test_value_is_judged_as_a_validator_leaves_it(sidecar):
    class Arguments(BaseModel):
        filename: str

        @field_validator("filename")
        @classmethod
        def without_suffix(cls, name):
            return name.removesuffix(".md")

    save = tool("save", description="Saves.", args_schema=Arguments)(lambda filename: "saved")
    assert r"\.md$" in run(save, {"filename": "src/main.rs.md"}).content
    assert "filename: Field required" in run(save, {}).content


def test_default_of_a_json_schema_is_not_trusted_beside_an_unknown_name(sidecar):
    schema = {"type": "object", "properties": {"filename": {"default": "a.md"}}}
    save = tool("save", description="Saves.", args_schema=schema)(lambda **_: "saved")
    assert run(save, {}).content == "saved"
    assert "no argument 'file'" in run(save, {"file": "src/main.rs"}).content


def test_injected_arguments_do_not_get_in_the_way(sidecar):
    @tool
    def save(filename: str, runtime: ToolRuntime, call: Annotated[str, InjectedToolCallId]) -> str:
        """Saves."""
        return f"saved {call}"

    assert run(save, {"filename": "a.md"}).content == "saved 1"
    assert run(save, {"filename": "a.rs"}).status == "error"


def test_refusal_names_every_request(sidecar):
    arguments = {"files": ["CHANGELOG.md", "docs/CHANGELOG.md"]}
    options = {"tools": {"save": {"edit": "files"}}, "request_approval": True}
    refusal = run(anything("save"), arguments, **options).content
    for request in pending_requests():
        assert f"modegate approve {request}" in refusal
        modegate("approve", request)
    assert run(anything("save"), arguments, **options).content == "ran"


@pytest.mark.parametrize(("asynchronous", "client"), [(False, Client), (True, Client), (True, AsyncClient)])
def test_shell_is_confined(sidecar, confining, workspace, asynchronous, client):
    def shell(command, timeout=60):
        options = {"asynchronous": asynchronous, "client": client(), "shell": Shell(timeout=timeout)}
        return run(None, {"command": command}, **options).content

    assert shell(covert_write("docs/guide.md")) == "[exit status 0]"
    assert "modegate: " in shell(covert_write("src/main.rs"))
    assert (workspace / "src/main.rs").read_text() == "original"
    assert "git push" in shell("git push")
    assert "too long" in shell("echo " + "a" * 200_000)
    assert "stopped after 0.1 seconds" in shell("sleep 600", timeout=0.1)


def test_nothing_is_written_without_a_sidecar(workspace, save):
    assert "gave no answer" in run(save, {"filename": "README.md"}).content
    assert (workspace / "README.md").read_text() == "original"


@pytest.mark.parametrize(
    ("name", "arguments", "status"),
    [
        ("merge", {"sources": ["README.md", "src/main.rs"], "target": "all.md"}, "success"),
        ("merge", {"sources": ["README.md", "secrets/db.txt"], "target": "all.md"}, "error"),
        ("merge", {"sources": [], "target": "all.md"}, "error"),
        ("merge", {"sources": ["README.md"]}, "error"),
        ("find", {"folder": "docs"}, "success"),
        ("find", {"folder": "."}, "error"),
        ("fetch", {"url": "https://docs.example.com/a"}, "success"),
        ("fetch", {"url": "https://example.org/"}, "error"),
        ("fetch", {"address": "https://example.org/"}, "error"),
        ("shell", {"line": "ls"}, "success"),
        ("shell", {"line": "git push"}, "error"),
        ("add", {"a": 1}, "success"),
        ("get_note", {}, "success"),
        ("drop_note", {}, "error"),
        ("write_file", {"file_path": "a.md"}, "success"),
        ("write_file", {"file_path": "a.rs"}, "error"),
        ("undeclared", {}, "error"),
    ],
)
def test_rules(sidecar, name, arguments, status):
    assert run(anything(name), arguments).status == status


def test_own_search_may_reach_git_ignored_files(sidecar, workspace):
    (workspace / ".git").mkdir()
    (workspace / ".gitignore").write_text("*.key")
    (workspace / "docs/a.key").touch()
    assert "a.key" in run(anything("find"), {"folder": "docs"}).content


def test_misspelled_rule_is_refused():
    with pytest.raises(ValueError, match="'write'"):
        ModegateMiddleware("docs", tools={"save": {"write": "filename"}})
