"""LangChain middleware that asks modegate before every tool call."""

import copy
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from subprocess import CompletedProcess, TimeoutExpired
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.pydantic import get_fields
from langgraph.prebuilt import ToolNode
from langgraph.types import Command

from ._aio import AsyncClient
from ._arguments import complaint, under_every_name, with_defaults
from ._calls import Call, Context
from ._client import Client
from ._errors import DeniedError
from ._gate import Gate, Shell, ToolRule

type _Result = ToolMessage | Command[Any]


class ModegateMiddleware(AgentMiddleware):
    """Answers a refused call with an error that the model reads.

    List it last, so that it sees each call as other middleware has left it.
    With `shell`, it gives the agent a tool named `shell`.
    """

    def __init__(
        self,
        mode: str,
        *,
        tools: Mapping[str, ToolRule] | None = None,
        shell: Shell | None = None,
        client: Client | AsyncClient | None = None,
        **context: Unpack[Context],
    ) -> None:
        super().__init__()
        self._gate = Gate(mode, tools, client, context)
        self.tools = [_shell_tool(self._gate, shell)] if shell else []

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        if self._is_own(request.tool):
            return handler(request)
        try:
            calls = self._calls(request)
        except (ValueError, ToolException) as error:
            return _error(request, complaint(error))
        refusal = self._gate.refusal(calls)
        return handler(request) if refusal is None else _error(request, refusal)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        if self._is_own(request.tool):
            return await handler(request)
        try:
            calls = self._calls(request)
        except (ValueError, ToolException) as error:
            return _error(request, complaint(error))
        refusal = await self._gate.async_refusal(calls)
        return await handler(request) if refusal is None else _error(request, refusal)

    def _is_own(self, tool: BaseTool | None) -> bool:
        """The shell tool asks the sidecar by itself."""
        return any(tool is own for own in self.tools)

    def _calls(self, request: ToolCallRequest) -> list[Call]:
        return self._gate.calls(request.tool_call["name"], _arguments(request))


def _arguments(request: ToolCallRequest) -> dict[str, Any]:
    """Takes the steps that LangChain will, since aliases, defaults and validators all change values."""
    tool = request.tool
    # A validator may change its input in place.
    call = copy.deepcopy(request.tool_call)
    if tool is None or not isinstance(tool.args_schema, type):
        return with_defaults(call["args"], tool.args if tool else {})
    node = ToolNode([tool])
    injected = node._inject_tool_args({**call, "args": {}}, request.runtime, tool)["args"]
    given = node._inject_tool_args(call, request.runtime, tool)["args"]
    positional, values = tool._to_args_and_kwargs(given, call["id"])
    fields = get_fields(tool.args_schema)
    values |= dict(zip(fields, positional, strict=False))
    return under_every_name({name: values[name] for name in values if name not in injected}, fields)


def _error(request: ToolCallRequest, message: str) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(message, tool_call_id=call["id"], name=call["name"], status="error")


def _shell_tool(gate: Gate, shell: Shell) -> BaseTool:
    def run(command: str) -> str:
        with _as_tool_error():
            return _transcript(gate.run(command, shell))

    async def async_run(command: str) -> str:
        with _as_tool_error():
            return _transcript(await gate.async_run(command, shell))

    description = "Runs a Bash command in the project. Each command has a shell of its own."
    return StructuredTool.from_function(run, async_run, "shell", description, handle_tool_error=True)


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except (DeniedError, OSError) as error:
        raise ToolException(str(error)) from error
    except TimeoutExpired as error:
        raise ToolException(f"the command was stopped after {error.timeout:g} seconds") from error


def _transcript(result: CompletedProcess[str]) -> str:
    return f"{result.stdout}{result.stderr}\n[exit status {result.returncode}]".lstrip("\n")
