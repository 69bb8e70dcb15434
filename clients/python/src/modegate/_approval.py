"""From the sidecar's first answers to a person's: what the sync and async clients share."""

import time
from collections.abc import Sequence

from ._answer import Answer
from ._calls import Call
from ._errors import refusal
from .v1.authorization_pb2 import VERDICT_ALLOW, VERDICT_ASK, VERDICT_DENY, AuthorizeResponse

WAIT_STEP = 0.25


def check_options(wait_for_approval: float, approve: object) -> None:
    if not wait_for_approval >= 0:
        raise ValueError("wait_for_approval must be a number of seconds, 0 or more")
    if wait_for_approval and approve:
        raise ValueError("give `approve` or `wait_for_approval`, not both")


def needing_approval(calls: Sequence[Call], answers: Sequence[Answer]) -> list[tuple[Call, Answer]]:
    """Raises the first denial, so that nobody is asked to approve part of what cannot run."""
    for answer in answers:
        if answer.verdict == VERDICT_DENY:
            raise refusal(answer)
    return [pair for pair in zip(calls, answers, strict=True) if pair[1].verdict == VERDICT_ASK]


def allowed(answer: Answer) -> Answer:
    if answer.verdict != VERDICT_ALLOW:
        raise refusal(answer)
    return answer


def requesting(call: Call) -> Call:
    return {**call, "request_approval": True}


class Wait:
    """Repeats only the calls that are still pending, since an approval is spent by its first use."""

    def __init__(self, seconds: float, calls: Sequence[Call], answers: Sequence[Answer]) -> None:
        self.answers = list(answers)
        self._calls = calls
        self._deadline = time.monotonic() + seconds

    def pause(self) -> float | None:
        """How long to sleep before the next repeats, or `None` if all are allowed. Raises a refusal."""
        pending = [answer for _, answer in needing_approval(self._calls, self.answers)]
        left = self._deadline - time.monotonic()
        if not pending:
            return None
        if left <= 0 or not all(answer.approval_id for answer in pending):
            raise refusal(_joined(pending))
        return min(WAIT_STEP, left)

    def repeats(self) -> list[Call]:
        pending = needing_approval(self._calls, self.answers)
        return [{**requesting(call), "awaited_approval": answer.approval_id} for call, answer in pending]

    def update(self, answers_to_repeats: Sequence[Answer]) -> None:
        fresh = iter(answers_to_repeats)
        self.answers = [next(fresh) if old.verdict == VERDICT_ASK else old for old in self.answers]


def _joined(answers: Sequence[Answer]) -> Answer:
    """Names every request. Approved one at a time, each would be spent by a retry that another stops."""
    wire = AuthorizeResponse()
    wire.CopyFrom(answers[0].wire)
    wire.message = "\n".join(answer.message for answer in answers)
    wire.findings.extend(finding for answer in answers[1:] for finding in answer.wire.findings)
    return Answer(wire)


def report_of(call: Call, outcome: object) -> Call:
    """The call that puts an `approve` callback's outcome in the audit log."""
    return {**call, "callback_outcome": "approved" if outcome is True else "rejected"}


def require_approval(asked: Answer, outcome: object, reported: Answer) -> None:
    """An approval counts only once the audit log has it, and only for the findings that were shown."""
    if reported.verdict == VERDICT_DENY or any(each not in asked.findings for each in reported.findings):
        raise refusal(reported)
    if outcome is not True:
        raise refusal(asked)
