"""From a shell command to the way to start it: under `modegate run`, by the sidecar's own policy."""

import os
from typing import cast

from ._answer import Answer
from ._calls import Call, Context, to_request
from ._errors import ModeError, unavailable
from ._launch import Launch, execute
from ._local import Binary, find_binary
from ._modes import Modes
from .v1.authorization_pb2 import VERDICT_ASK
from .v1.modes_pb2 import GetModeResponse

# How `modegate run` exits where it cannot confine, and how a modegate without that command does.
_CANNOT_CONFINE = {125, 2}


def command_call(command: str, mode: str, context: Context) -> Call:
    call = cast(Call, {**context, "mode": mode})
    return {**call, "runtime": "custom", "tool": "command", "arguments": {"target": command}}


def needs_grant(authorized: Answer) -> bool:
    """`modegate run` takes approvals only from the store, so an `approve` callback's must be put there."""
    return authorized.confine and authorized.verdict == VERDICT_ASK


class Commands:
    """Every method blocks, though only briefly."""

    def __init__(self, modes: Modes, binary: Binary, address: str) -> None:
        self._modes = modes
        self._binary = binary
        self._address = address

    def cannot_confine(self, call: Call) -> bool:
        """True if this machine is known not to confine, or to read another policy than the sidecar."""
        try:
            policy = self._policy(call)
            if not policy.run_flags:
                return True
            trial = self._confined([*policy.run_flags, f"--revision={policy.revision}"], call, ["true"])
        except ModeError:
            # A fault must not lead to an unconfined command. The call itself will be refused, with the cause.
            return False
        except FileNotFoundError:
            return True
        return execute(trial).returncode in _CANNOT_CONFINE

    def grant(self, shown: Answer, request: Answer) -> None:
        """Approves a request for what the `approve` callback was shown, and for nothing else."""
        if request.verdict == VERDICT_ASK and request.findings == shown.findings:
            execute(
                Launch([find_binary(self._binary), "approve", request.approval_id], "/", dict(os.environ))
            )

    def launch(self, command: str, call: Call, answer: Answer) -> Launch:
        """For a call that has been authorized."""
        try:
            flags = list(self._policy(call).run_flags)
        except ModeError as error:
            raise unavailable(self._address, str(error)) from error
        if not flags:
            raise unavailable(self._address, "it does not say how to confine a command")
        cwd = os.path.join(flags[0].removeprefix("--workspace="), call.get("cwd") or "")
        shell = ["bash", "-c", command]
        if not answer.confine:
            return Launch(shell, cwd, dict(os.environ))
        flags += [f"--revision={answer.revision}", *_flag("approval", answer.approval_id)]
        return self._confined(flags, call, shell)._replace(cwd=cwd)

    def _policy(self, call: Call) -> GetModeResponse:
        return self._modes.get(call["mode"], workspace=call.get("workspace") or "")

    def _confined(self, flags: list[str], call: Call, words: list[str]) -> Launch:
        request = to_request(call)
        args = [
            find_binary(self._binary),
            "run",
            *flags,
            *_flag("mode", request.mode),
            *(f"--within={mode}" for mode in request.within),
            *_flag("agent-type", request.agent_type),
            *_flag("runtime", request.runtime),
            *_flag("trace-id", request.trace_id),
            "--",
            *words,
        ]
        # The flags say everything, and a variable such as `MODEGATE_SHADOW` would add to them.
        env = {name: value for name, value in os.environ.items() if not name.startswith("MODEGATE_")}
        return Launch(args, "/", env)


def _flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value else []
