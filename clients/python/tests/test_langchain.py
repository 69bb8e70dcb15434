import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from modegate import AsyncClient, Client
from modegate.langchain import ModegateMiddleware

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
    """The result that the model is shown."""
    call = {"name": tool_.name, "args": arguments, "id": "1"}
    model = ScriptedModel(messages=iter([AIMessage("", tool_calls=[call]), "done"]))
    agent = create_agent(model, [tool_], middleware=[ModegateMiddleware("docs", tools=RULES, **options)])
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
