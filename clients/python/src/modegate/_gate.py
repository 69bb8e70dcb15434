"""What the framework adapters share: a framework's tool call to modegate's calls, and back to a refusal."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from subprocess import CompletedProcess
from typing import Any, TypedDict, cast

from ._aio import AsyncClient
from ._calls import Call, Context
from ._client import Client
from ._errors import DeniedError
from ._launch import async_execute, execute
from .v1.authorization_pb2 import Reading


class ToolRule(TypedDict, total=False):
    """What a tool does, as the names of the arguments that it does it to. Empty for a harmless tool."""

    read: str | Sequence[str]
    list: str | Sequence[str]
    search: str | Sequence[str]
    edit: str | Sequence[str]
    delete: str | Sequence[str]
    command: str | Sequence[str]
    browser: str | Sequence[str]
    # Not an argument, but the name of the MCP server that has the tool.
    mcp: str


@dataclass(frozen=True, kw_only=True)
class Shell:
    """Asks an adapter for a shell tool whose commands run confined. The fields are as for `Client.run`."""

    timeout: float | None = 600
    fall_back_on_text: bool = False


# Each is a tool of the sidecar's runtime `custom`, whose one argument is `target`.
_ACTIONS = [key for key in ToolRule.__annotations__ if key != "mcp"]


class Gate:
    def __init__(
        self,
        mode: str,
        tools: Mapping[str, ToolRule] | None,
        client: Client | AsyncClient | None,
        context: Context,
    ) -> None:
        self._tools = dict(tools or {})
        for tool, rule in self._tools.items():
            if unknown := rule.keys() - ToolRule.__optional_keys__:
                choices = ", ".join(ToolRule.__annotations__)
                raise ValueError(
                    f"the rule for {tool!r} has the key {unknown.pop()!r}; the keys are {choices}"
                )
        if unknown := context.keys() - Context.__optional_keys__:
            raise TypeError(f"unknown option {unknown.pop()!r}")
        self._client = client or Client()
        self._base = cast(Call, {**context, "mode": mode})

    def calls(self, tool: str, arguments: Mapping[str, Any]) -> list[Call]:
        """A tool without a rule goes by its own name, for the sidecar's catalogue to know."""
        rule: Mapping[str, Any] | None = self._tools.get(tool)
        if rule is None:
            return [{**self._base, "tool": tool, "arguments": arguments}]
        calls = [self.mcp_call(rule["mcp"], tool, arguments)] if "mcp" in rule else []
        for action in _ACTIONS:
            names = rule.get(action, ())
            for name in [names] if isinstance(names, str) else names:
                value = arguments.get(name)
                # A missing or empty argument is sent as it is, for the sidecar to refuse.
                targets = value if isinstance(value, list) and value and action != "command" else [value]
                calls += [self.call(action, target) for target in targets]
        # Even a harmless tool needs a mode that exists and a sidecar that answers.
        return calls or [self._custom("harmless", {})]

    def call(self, action: str, target: object) -> Call:
        # The sidecar takes null for an optional argument left out, but a rule's arguments are required.
        return self._custom(action, {"target": False if target is None else target})

    def mcp_call(self, server: str, tool: str, arguments: object) -> Call:
        return self._custom("mcp", {"server": server, "tool": tool, "arguments": arguments})

    def script_call(self, commands: Sequence[str]) -> Call:
        """An executor may give each command a shell or run all in one, so both readings must pass."""
        script = "\n".join(commands)
        apart = [json.dumps({"target": command}) for command in commands if command != script]
        agent_type = self._base.get("agent_type", "")
        readings = [Reading(tool="command", arguments_json=each, agent_type=agent_type) for each in apart]
        return {**self.call("command", script), "readings": readings}

    def refusal(self, calls: Sequence[Call]) -> str | None:
        """What to tell the model, unless all the calls may run."""
        try:
            self._blocking_client().authorize_all(calls)
        except DeniedError as error:
            return str(error)
        return None

    async def async_refusal(self, calls: Sequence[Call]) -> str | None:
        if isinstance(self._client, Client):
            return await asyncio.to_thread(self.refusal, calls)
        try:
            await self._client.authorize_all(calls)
        except DeniedError as error:
            return str(error)
        return None

    def run(self, command: str, shell: Shell) -> CompletedProcess[str]:
        return execute(self._blocking_client().prepare(command, **self._options(shell)), shell.timeout)

    async def async_run(self, command: str, shell: Shell) -> CompletedProcess[str]:
        if isinstance(self._client, Client):
            launch = await asyncio.to_thread(self._client.prepare, command, **self._options(shell))
        else:
            launch = await self._client.prepare(command, **self._options(shell))
        return await async_execute(launch, shell.timeout)

    def _options(self, shell: Shell) -> dict[str, Any]:
        return {**self._base, "fall_back_on_text": shell.fall_back_on_text}

    def _blocking_client(self) -> Client:
        if isinstance(self._client, AsyncClient):
            raise TypeError("an agent that runs synchronously needs a Client, not an AsyncClient")
        return self._client

    def _custom(self, tool: str, arguments: Mapping[str, Any]) -> Call:
        return {**self._base, "runtime": "custom", "tool": tool, "arguments": arguments}
