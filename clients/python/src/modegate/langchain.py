"""LangChain middleware that asks modegate before every tool call."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from ._aio import AsyncClient
from ._calls import Call, Context
from ._client import Client
from ._gate import Gate, ToolRule

_Result = ToolMessage | Command[Any]


class ModegateMiddleware(AgentMiddleware):
    """Answers a refused call with an error that the model reads.

    List it last, so that it sees each call as other middleware has left it.
    """

    def __init__(
        self,
        mode: str,
        *,
        tools: Mapping[str, ToolRule] | None = None,
        client: Client | AsyncClient | None = None,
        **context: Unpack[Context],
    ) -> None:
        super().__init__()
        self._gate = Gate(mode, tools, client, context)

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Result]
    ) -> _Result:
        refusal = self._gate.refusal(self._calls(request))
        return handler(request) if refusal is None else _error(request, refusal)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Result]]
    ) -> _Result:
        refusal = await self._gate.async_refusal(self._calls(request))
        return await handler(request) if refusal is None else _error(request, refusal)

    def _calls(self, request: ToolCallRequest) -> list[Call]:
        schema = request.tool.args if request.tool else {}
        return self._gate.calls(request.tool_call["name"], request.tool_call["args"], schema)


def _error(request: ToolCallRequest, message: str) -> ToolMessage:
    call = request.tool_call
    return ToolMessage(message, tool_call_id=call["id"], name=call["name"], status="error")
