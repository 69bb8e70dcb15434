"""Puts modegate in front of every local tool of an OpenAI Agents SDK agent."""

import copy
import dataclasses
import inspect
import json
from collections.abc import Callable, Mapping
from subprocess import TimeoutExpired
from typing import Any, Unpack

import agents
from agents import ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData
from agents.function_schema import function_schema
from agents.mcp import MCPServer
from agents.sandbox import SandboxAgent

from ._aio import AsyncClient
from ._arguments import complaint, under_every_name, with_defaults
from ._calls import Call, Context
from ._client import Client
from ._errors import DeniedError
from ._gate import Gate, Shell, ToolRule

# What a shell gives for a command that it cannot start.
_REFUSED_STATUS = 126

# These run on OpenAI's side, where no hook reaches, and touch nothing on this machine.
_HOSTED = (
    agents.CodeInterpreterTool,
    agents.FileSearchTool,
    agents.HostedMCPTool,
    agents.ImageGenerationTool,
    agents.ToolSearchTool,
    agents.WebSearchTool,
)


def guard[Agent: agents.Agent[Any]](
    agent: Agent,
    mode: str,
    *,
    tools: Mapping[str, ToolRule] | None = None,
    shell: Shell | None = None,
    client: Client | AsyncClient | None = None,
    **context: Unpack[Context],
) -> Agent:
    """Holds the agent's present tools and MCP servers to the mode, and returns the agent.

    Tools are copied, so agents may share them. A shared MCP server is held to every mode that guards it.
    With `shell`, the agent also gets a `ShellTool` whose commands run confined.
    """
    gate = Gate(mode, tools, client, context)
    if isinstance(agent, SandboxAgent):
        raise TypeError("modegate cannot guard a SandboxAgent, whose tools are only added when it runs")
    if agent.mcp_servers and agent.mcp_config.get("include_server_in_tool_names"):
        raise ValueError("modegate needs MCP tools' own names: turn off include_server_in_tool_names")
    agent.tools = [_guarded(tool, gate) for tool in agent.tools]
    if shell:
        agent.tools.append(_shell_tool(gate, shell))
    for server in agent.mcp_servers:
        _guard_server(server, gate)
    return agent


def _guarded(tool: agents.Tool, gate: Gate) -> agents.Tool:
    if isinstance(tool, agents.FunctionTool):
        parse = _parser(tool)
        guardrail = _guardrail(gate, lambda name, arguments: gate.calls(name, parse(arguments)))
        tool = copy.copy(tool)
        tool.tool_input_guardrails = [*(tool.tool_input_guardrails or []), guardrail]
        return tool
    if isinstance(tool, agents.ShellTool):
        return _with_approval(tool, gate, _shell_calls) if tool.executor else tool
    if isinstance(tool, agents.ApplyPatchTool):
        return _with_approval(tool, gate, _patch_calls)
    if isinstance(tool, _HOSTED):
        return tool
    raise TypeError(f"modegate cannot guard a {type(tool).__name__}; add it after guard() to leave it open")


def _parser(tool: agents.FunctionTool) -> Callable[[dict[str, Any]], dict[str, Any]]:
    """Parses arguments as the tool will, since aliases, defaults and validators all change values."""
    function = getattr(tool, "__wrapped__", None)
    if function is None:
        return lambda given: with_defaults(given, tool.params_json_schema.get("properties", {}))
    if not (inspect.isroutine(function) or inspect.isclass(function)):
        function = function.__call__
    schema = function_schema(function, use_docstring_info=False, strict_json_schema=tool.strict_json_schema)
    model = schema.params_pydantic_model
    parameters = schema.signature.parameters.values()
    keywords = next((each.name for each in parameters if each.kind is each.VAR_KEYWORD), "")

    def parse(given: dict[str, Any]) -> dict[str, Any]:
        values = dict(model.model_validate_json(json.dumps(given)))
        return under_every_name((values.get(keywords) or {}) | values, model.model_fields)

    return parse


def _guard_server(server: MCPServer, gate: Gate) -> None:
    guardrail = _guardrail(gate, lambda name, arguments: [gate.mcp_call(server.name, name, arguments)])
    server.tool_input_guardrails = [*(server.tool_input_guardrails or []), guardrail]


def _guardrail(gate: Gate, translate: Callable[[str, dict[str, Any]], list[Call]]) -> ToolInputGuardrail[Any]:
    async def modegate(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
        try:
            arguments = json.loads(data.context.tool_arguments or "{}")
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            return ToolGuardrailFunctionOutput.reject_content("the tool's arguments are not a JSON object")
        try:
            calls = translate(data.context.tool_name, arguments)
        except ValueError as error:
            return ToolGuardrailFunctionOutput.reject_content(complaint(error))
        refusal = await gate.async_refusal(calls)
        if refusal is None:
            return ToolGuardrailFunctionOutput.allow()
        return ToolGuardrailFunctionOutput.reject_content(refusal)

    return ToolInputGuardrail(modegate)


def _with_approval[Tool: (agents.ShellTool, agents.ApplyPatchTool)](
    tool: Tool, gate: Gate, translate: Callable[[Gate, Any], list[Call]]
) -> Tool:
    """Guardrails skip these tools, so a refused call "needs approval" and is rejected with the reason."""
    if tool.needs_approval or tool.on_approval:
        # The SDK stops asking once a person has approved, which would let later operations through.
        raise ValueError(
            f"{tool.name!r} has its own approval settings; use `ask` rules and Client(approve=...)"
        )
    refusals: dict[str | None, str] = {}

    async def needs_approval(_: object, action: object, call_id: str) -> bool:
        refusal = await gate.async_refusal(translate(gate, action))
        if refusal is not None:
            refusals[call_id] = refusal
        return refusal is not None

    def on_approval(_: object, item: agents.ToolApprovalItem) -> Any:
        return {"approve": False, "reason": refusals.pop(item.call_id, "denied by modegate")}

    tool = copy.copy(tool)
    tool.needs_approval = needs_approval
    tool.on_approval = on_approval
    return tool


def _shell_calls(gate: Gate, action: agents.ShellActionRequest) -> list[Call]:
    return [gate.script_call(action.commands)]


def _patch_calls(gate: Gate, operation: agents.ApplyPatchOperation) -> list[Call]:
    calls = [gate.call("delete" if operation.type == "delete_file" else "edit", operation.path)]
    if operation.move_to:
        # A move could otherwise carry a file that may not be read to a name that may.
        calls += [gate.call("read", operation.path), gate.call("edit", operation.move_to)]
    return calls


def _shell_tool(gate: Gate, shell: Shell) -> agents.ShellTool:
    async def execute(request: agents.ShellCommandRequest) -> agents.ShellResult:
        action = request.data.action
        limits = [shell.timeout, action.timeout_ms and action.timeout_ms / 1000]
        limited = dataclasses.replace(shell, timeout=min(filter(None, limits), default=None))
        return agents.ShellResult([await _run(gate, command, limited) for command in action.commands])

    return agents.ShellTool(execute)


async def _run(gate: Gate, command: str, shell: Shell) -> agents.ShellCommandOutput:
    try:
        result = await gate.async_run(command, shell)
    except (DeniedError, OSError) as error:
        return agents.ShellCommandOutput(
            "", str(error), agents.ShellCallOutcome("exit", _REFUSED_STATUS), command
        )
    except TimeoutExpired:
        return agents.ShellCommandOutput(outcome=agents.ShellCallOutcome("timeout"), command=command)
    outcome = agents.ShellCallOutcome("exit", result.returncode)
    return agents.ShellCommandOutput(result.stdout, result.stderr, outcome, command)
