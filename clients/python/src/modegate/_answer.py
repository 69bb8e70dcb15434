"""The sidecar's answer to one call, with verdicts and reasons that print as names."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, cast

from google.protobuf.descriptor import EnumDescriptor

from .v1.authorization_pb2 import AuthorizeResponse, FileRestrictionError, Reason, Rule, Verdict


class _Named(int):
    """Equal to the generated constant, which is a plain number."""

    _enum: ClassVar[EnumDescriptor]

    @property
    def name(self) -> str:
        known = self._enum.values_by_number.get(self)
        return known.name if known else str(int(self))

    def __repr__(self) -> str:
        return self.name

    def __format__(self, spec: str) -> str:
        return format(int(self) if spec.endswith("d") else self.name, spec)


class _NamedVerdict(_Named):
    _enum = Verdict.DESCRIPTOR


class _NamedReason(_Named):
    _enum = Reason.DESCRIPTOR


def _named[Constant: int](kind: type[_Named], constant: Constant) -> Constant:
    return cast(Constant, kind(constant))


class Finding(NamedTuple):
    """One objection. `path` is empty if it is not about a file, and `rule.file` if no file holds the rule."""

    verdict: Verdict
    reason: Reason
    message: str
    path: str
    rule: Rule


class Answer:
    """Has every field and method of the `AuthorizeResponse` in `wire`."""

    __slots__ = ("wire",)

    message: str
    file_restriction: FileRestrictionError
    revision: str
    stale: bool
    rule: Rule
    exclude: Sequence[str]
    confine: bool
    approval_id: str

    def __init__(self, wire: AuthorizeResponse) -> None:
        self.wire = wire

    @property
    def verdict(self) -> Verdict:
        return _named(_NamedVerdict, self.wire.verdict)

    @property
    def reason(self) -> Reason:
        return _named(_NamedReason, self.wire.reason)

    @property
    def findings(self) -> list[Finding]:
        """Every objection, strictest first."""
        return [
            Finding(
                _named(_NamedVerdict, each.verdict),
                _named(_NamedReason, each.reason),
                each.message,
                each.path,
                each.rule,
            )
            for each in self.wire.findings
        ]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.wire, name)

    def __eq__(self, other: object) -> bool:
        return self.wire == (other.wire if isinstance(other, Answer) else other)

    def __reduce__(self) -> tuple[type[Answer], tuple[AuthorizeResponse]]:
        return Answer, (self.wire,)

    def __repr__(self) -> str:
        return str(self.wire)
