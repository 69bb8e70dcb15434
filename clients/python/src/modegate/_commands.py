"""From a shell command to the way to start it: under `modegate run`, by the sidecar's own policy."""

import os
from collections.abc import Callable

from ._answer import Answer
from ._calls import Call, Context, to_request
from ._errors import ModeError, refusal, unavailable
from ._launch import Launch, execute
from ._modes import Modes
from .v1.authorization_pb2 import VERDICT_ALLOW, VERDICT_ASK

_WORKSPACE_FLAG = "--workspace="


def command_call(command: str, mode: str, context: Context) -> Call:
    return {**context, "mode": mode, "runtime": "custom", "tool": "command", "arguments": {"target": command}}


def needs_grant(authorized: Answer) -> bool:
    """`modegate run` takes approvals only from the store, so an `approve` callback's must be put there."""
    return authorized.confine and authorized.verdict == VERDICT_ASK


class Commands:
    """Every method blocks, though only briefly."""

    def __init__(self, modes: Modes, binary: Callable[[], str], address: str) -> None:
        self._modes = modes
        self._binary = binary
        self._address = address

    def can_confine(self, call: Call) -> bool:
        """Whether this machine can confine a program, and reads the same policy as the sidecar."""
        try:
            root, flags, revision = self._terms(call)
            trial = [self._binary(), "run", *flags, f"--revision={revision}", "--", "true"]
            return execute(Launch(trial, root, _without_settings())).returncode == 0
        except (ModeError, LookupError, OSError):
            return False

    def grant(self, shown: Answer, request: Answer) -> None:
        """Approves a request for what the `approve` callback was shown, and for nothing else."""
        if request.verdict == VERDICT_ASK and request.approval_id and request.findings == shown.findings:
            execute(Launch([self._binary(), "approve", request.approval_id], "/", dict(os.environ)))

    def launch(self, command: str, call: Call, answer: Answer) -> Launch:
        """For a call that has been authorized."""
        if answer.confine and answer.verdict != VERDICT_ALLOW:
            raise refusal(answer)
        try:
            root, flags, _ = self._terms(call)
        except (ModeError, LookupError) as error:
            raise unavailable(self._address, str(error)) from error
        shell = ["bash", "-c", command]
        cwd = os.path.join(root, call.get("cwd") or "")
        if not answer.confine:
            return Launch(shell, cwd, dict(os.environ))
        flags += [f"--revision={answer.revision}", *_flag("approval", answer.approval_id)]
        return Launch([self._binary(), "run", *flags, "--", *shell], cwd, _without_settings())

    def _terms(self, call: Call) -> tuple[str, list[str], str]:
        """The workspace's root, the flags for `modegate run`, and the policy's present revision."""
        request = to_request(call)
        policy = self._modes.get(request.mode, workspace=request.workspace)
        if not policy.run_flags or not policy.run_flags[0].startswith(_WORKSPACE_FLAG):
            raise LookupError("it does not say how to confine a command")
        flags = [
            *policy.run_flags,
            *_flag("mode", request.mode),
            *(f"--within={mode}" for mode in request.within),
            *_flag("agent-type", request.agent_type),
            *_flag("runtime", request.runtime),
            *_flag("trace-id", request.trace_id),
        ]
        return policy.run_flags[0].removeprefix(_WORKSPACE_FLAG), flags, policy.revision



def _flag(name: str, value: str) -> list[str]:
    return [f"--{name}={value}"] if value else []


def _without_settings() -> dict[str, str]:
    """The flags say everything, and a variable such as `MODEGATE_SHADOW` would add to them."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MODEGATE_")}
