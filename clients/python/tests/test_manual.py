"""The manual's code works as it is printed."""

import asyncio
import re
import subprocess
import textwrap
from pathlib import Path

import agents
import pytest
from agents.testing import ScriptedModel, assistant_message, function_call
from langchain_core.messages import AIMessage
from langchain_core.tools import tool

from test_langchain import ScriptedModel as ChatModel
from test_langchain import anything, run

ROOT = Path(__file__).parents[3]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.M | re.S)


def promised(program):
    """What the comments at the ends of its lines say that it prints."""
    return re.findall(r" (?:#|//) (.*)", program)


def save_note(filename: str) -> str:
    """Saves a note."""
    return "saved"


PYTHON, LANGCHAIN, AGENTS_SDK, RULES = blocks("clients.md", "python")


@pytest.fixture(autouse=True)
def in_workspace(workspace, monkeypatch):
    monkeypatch.chdir(workspace)


def test_python(confining, capsys):
    exec(PYTHON, {})
    assert capsys.readouterr().out.strip().splitlines() == promised(PYTHON)


def test_typescript(confining, workspace):
    [program] = blocks("clients.md", "ts")
    (workspace / "node_modules").mkdir()
    (workspace / "node_modules/modegate").symlink_to(ROOT / "clients/typescript")
    (workspace / "program.mts").write_text(program)
    printed = subprocess.check_output(["node", "program.mts"], text=True)
    assert printed.strip().splitlines() == promised(program)


def test_langchain():
    call = {"name": "save_note", "args": {"filename": "a.rs"}, "id": "1"}
    model = ChatModel(messages=iter([AIMessage("", tool_calls=[call]), "done"]))
    names = {"model": model, "save_note": tool(save_note)}
    exec(LANGCHAIN, names)
    assert "Markdown only" in names["agent"].invoke({"messages": ["go"]})["messages"][2].content


def test_agents_sdk():
    call = function_call("save_note", {"filename": "a.rs"}, call_id="1")
    model = ScriptedModel([[call], [assistant_message("done")]])
    names = {"model": model, "save_note": agents.function_tool(save_note)}
    exec(AGENTS_SDK, names)
    asyncio.run(agents.Runner.run(names["agent"], "go", run_config=agents.RunConfig(tracing_disabled=True)))
    assert "Markdown only" in model.last_call.input[-1]["output"]


def test_rules(sidecar):
    names = {}
    exec(RULES, names)
    arguments = {"source": "README.md", "destination": "a.rs"}
    moved = run(anything("move"), arguments, tools=names["tools"])
    assert "Markdown only" in moved.content


def test_guide_quotes_the_example():
    example = (ROOT / "examples/orchestrator.py").read_text()
    quotes = blocks("orchestrator.md", "(?:python|yaml)")
    assert quotes
    for quote in quotes:
        assert any(textwrap.indent(quote, " " * depth) in example for depth in [0, 4, 8]), quote
