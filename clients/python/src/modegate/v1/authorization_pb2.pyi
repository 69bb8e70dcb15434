from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_ALLOW: _ClassVar[Verdict]
    VERDICT_ASK: _ClassVar[Verdict]
    VERDICT_DENY: _ClassVar[Verdict]

class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REASON_UNSPECIFIED: _ClassVar[Reason]
    REASON_ALLOWED: _ClassVar[Reason]
    REASON_INVALID_POLICY: _ClassVar[Reason]
    REASON_INVALID_CALL: _ClassVar[Reason]
    REASON_UNKNOWN_MODE: _ClassVar[Reason]
    REASON_UNKNOWN_TOOL: _ClassVar[Reason]
    REASON_GROUP_NOT_GRANTED: _ClassVar[Reason]
    REASON_OUTSIDE_WORKSPACE: _ClassVar[Reason]
    REASON_HIDDEN_FILE: _ClassVar[Reason]
    REASON_FILE_RESTRICTION: _ClassVar[Reason]
    REASON_PROTECTED_FILE: _ClassVar[Reason]
    REASON_GROUP_RULE: _ClassVar[Reason]
    REASON_UNCLEAR_COMMAND: _ClassVar[Reason]
    REASON_WIDER_MODE: _ClassVar[Reason]
    REASON_LOSES_WORK: _ClassVar[Reason]
VERDICT_UNSPECIFIED: Verdict
VERDICT_ALLOW: Verdict
VERDICT_ASK: Verdict
VERDICT_DENY: Verdict
REASON_UNSPECIFIED: Reason
REASON_ALLOWED: Reason
REASON_INVALID_POLICY: Reason
REASON_INVALID_CALL: Reason
REASON_UNKNOWN_MODE: Reason
REASON_UNKNOWN_TOOL: Reason
REASON_GROUP_NOT_GRANTED: Reason
REASON_OUTSIDE_WORKSPACE: Reason
REASON_HIDDEN_FILE: Reason
REASON_FILE_RESTRICTION: Reason
REASON_PROTECTED_FILE: Reason
REASON_GROUP_RULE: Reason
REASON_UNCLEAR_COMMAND: Reason
REASON_WIDER_MODE: Reason
REASON_LOSES_WORK: Reason

class AuthorizeRequest(_message.Message):
    __slots__ = ("mode", "tool", "path", "arguments_json", "workspace", "cwd", "runtime", "within", "filters_results", "trace_id", "agent_type", "confined", "request_approval", "narrows_search", "readings", "callback_outcome", "awaited_approval")
    MODE_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    CWD_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_FIELD_NUMBER: _ClassVar[int]
    WITHIN_FIELD_NUMBER: _ClassVar[int]
    FILTERS_RESULTS_FIELD_NUMBER: _ClassVar[int]
    TRACE_ID_FIELD_NUMBER: _ClassVar[int]
    AGENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    CONFINED_FIELD_NUMBER: _ClassVar[int]
    REQUEST_APPROVAL_FIELD_NUMBER: _ClassVar[int]
    NARROWS_SEARCH_FIELD_NUMBER: _ClassVar[int]
    READINGS_FIELD_NUMBER: _ClassVar[int]
    CALLBACK_OUTCOME_FIELD_NUMBER: _ClassVar[int]
    AWAITED_APPROVAL_FIELD_NUMBER: _ClassVar[int]
    mode: str
    tool: str
    path: str
    arguments_json: str
    workspace: str
    cwd: str
    runtime: str
    within: _containers.RepeatedScalarFieldContainer[str]
    filters_results: bool
    trace_id: str
    agent_type: str
    confined: bool
    request_approval: bool
    narrows_search: bool
    readings: _containers.RepeatedCompositeFieldContainer[Reading]
    callback_outcome: str
    awaited_approval: str
    def __init__(self, mode: _Optional[str] = ..., tool: _Optional[str] = ..., path: _Optional[str] = ..., arguments_json: _Optional[str] = ..., workspace: _Optional[str] = ..., cwd: _Optional[str] = ..., runtime: _Optional[str] = ..., within: _Optional[_Iterable[str]] = ..., filters_results: _Optional[bool] = ..., trace_id: _Optional[str] = ..., agent_type: _Optional[str] = ..., confined: _Optional[bool] = ..., request_approval: _Optional[bool] = ..., narrows_search: _Optional[bool] = ..., readings: _Optional[_Iterable[_Union[Reading, _Mapping]]] = ..., callback_outcome: _Optional[str] = ..., awaited_approval: _Optional[str] = ...) -> None: ...

class Reading(_message.Message):
    __slots__ = ("tool", "arguments_json", "agent_type")
    TOOL_FIELD_NUMBER: _ClassVar[int]
    ARGUMENTS_JSON_FIELD_NUMBER: _ClassVar[int]
    AGENT_TYPE_FIELD_NUMBER: _ClassVar[int]
    tool: str
    arguments_json: str
    agent_type: str
    def __init__(self, tool: _Optional[str] = ..., arguments_json: _Optional[str] = ..., agent_type: _Optional[str] = ...) -> None: ...

class AuthorizeResponse(_message.Message):
    __slots__ = ("verdict", "reason", "message", "file_restriction", "revision", "stale", "rule", "exclude", "findings", "confine", "approval_id")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    FILE_RESTRICTION_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    EXCLUDE_FIELD_NUMBER: _ClassVar[int]
    FINDINGS_FIELD_NUMBER: _ClassVar[int]
    CONFINE_FIELD_NUMBER: _ClassVar[int]
    APPROVAL_ID_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    reason: Reason
    message: str
    file_restriction: FileRestrictionError
    revision: str
    stale: bool
    rule: Rule
    exclude: _containers.RepeatedScalarFieldContainer[str]
    findings: _containers.RepeatedCompositeFieldContainer[Finding]
    confine: bool
    approval_id: str
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., reason: _Optional[_Union[Reason, str]] = ..., message: _Optional[str] = ..., file_restriction: _Optional[_Union[FileRestrictionError, _Mapping]] = ..., revision: _Optional[str] = ..., stale: _Optional[bool] = ..., rule: _Optional[_Union[Rule, _Mapping]] = ..., exclude: _Optional[_Iterable[str]] = ..., findings: _Optional[_Iterable[_Union[Finding, _Mapping]]] = ..., confine: _Optional[bool] = ..., approval_id: _Optional[str] = ...) -> None: ...

class Finding(_message.Message):
    __slots__ = ("verdict", "reason", "message", "path", "rule")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    reason: Reason
    message: str
    path: str
    rule: Rule
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., reason: _Optional[_Union[Reason, str]] = ..., message: _Optional[str] = ..., path: _Optional[str] = ..., rule: _Optional[_Union[Rule, _Mapping]] = ...) -> None: ...

class AuthorizeBatchRequest(_message.Message):
    __slots__ = ("requests",)
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    requests: _containers.RepeatedCompositeFieldContainer[AuthorizeRequest]
    def __init__(self, requests: _Optional[_Iterable[_Union[AuthorizeRequest, _Mapping]]] = ...) -> None: ...

class AuthorizeBatchResponse(_message.Message):
    __slots__ = ("responses",)
    RESPONSES_FIELD_NUMBER: _ClassVar[int]
    responses: _containers.RepeatedCompositeFieldContainer[AuthorizeResponse]
    def __init__(self, responses: _Optional[_Iterable[_Union[AuthorizeResponse, _Mapping]]] = ...) -> None: ...

class FileRestrictionError(_message.Message):
    __slots__ = ("mode", "pattern", "description", "path", "tool")
    MODE_FIELD_NUMBER: _ClassVar[int]
    PATTERN_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    PATH_FIELD_NUMBER: _ClassVar[int]
    TOOL_FIELD_NUMBER: _ClassVar[int]
    mode: str
    pattern: str
    description: str
    path: str
    tool: str
    def __init__(self, mode: _Optional[str] = ..., pattern: _Optional[str] = ..., description: _Optional[str] = ..., path: _Optional[str] = ..., tool: _Optional[str] = ...) -> None: ...

class Rule(_message.Message):
    __slots__ = ("file", "line")
    FILE_FIELD_NUMBER: _ClassVar[int]
    LINE_FIELD_NUMBER: _ClassVar[int]
    file: str
    line: int
    def __init__(self, file: _Optional[str] = ..., line: _Optional[int] = ...) -> None: ...
