from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ModeSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MODE_SOURCE_UNSPECIFIED: _ClassVar[ModeSource]
    MODE_SOURCE_PROJECT: _ClassVar[ModeSource]
    MODE_SOURCE_GLOBAL: _ClassVar[ModeSource]
    MODE_SOURCE_BUILTIN: _ClassVar[ModeSource]
MODE_SOURCE_UNSPECIFIED: ModeSource
MODE_SOURCE_PROJECT: ModeSource
MODE_SOURCE_GLOBAL: ModeSource
MODE_SOURCE_BUILTIN: ModeSource

class ListModesRequest(_message.Message):
    __slots__ = ("workspace", "runtime")
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_FIELD_NUMBER: _ClassVar[int]
    workspace: str
    runtime: str
    def __init__(self, workspace: _Optional[str] = ..., runtime: _Optional[str] = ...) -> None: ...

class ListModesResponse(_message.Message):
    __slots__ = ("modes", "revision", "stale")
    MODES_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    modes: _containers.RepeatedCompositeFieldContainer[Mode]
    revision: str
    stale: bool
    def __init__(self, modes: _Optional[_Iterable[_Union[Mode, _Mapping]]] = ..., revision: _Optional[str] = ..., stale: _Optional[bool] = ...) -> None: ...

class GetModeRequest(_message.Message):
    __slots__ = ("mode", "workspace", "runtime")
    MODE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    RUNTIME_FIELD_NUMBER: _ClassVar[int]
    mode: str
    workspace: str
    runtime: str
    def __init__(self, mode: _Optional[str] = ..., workspace: _Optional[str] = ..., runtime: _Optional[str] = ...) -> None: ...

class GetModeResponse(_message.Message):
    __slots__ = ("mode", "revision", "stale", "run_flags")
    MODE_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    RUN_FLAGS_FIELD_NUMBER: _ClassVar[int]
    mode: Mode
    revision: str
    stale: bool
    run_flags: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, mode: _Optional[_Union[Mode, _Mapping]] = ..., revision: _Optional[str] = ..., stale: _Optional[bool] = ..., run_flags: _Optional[_Iterable[str]] = ...) -> None: ...

class GetPromptRequest(_message.Message):
    __slots__ = ("mode", "workspace")
    MODE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    mode: str
    workspace: str
    def __init__(self, mode: _Optional[str] = ..., workspace: _Optional[str] = ...) -> None: ...

class GetPromptResponse(_message.Message):
    __slots__ = ("prompt", "revision", "stale", "warnings")
    PROMPT_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STALE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    prompt: str
    revision: str
    stale: bool
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, prompt: _Optional[str] = ..., revision: _Optional[str] = ..., stale: _Optional[bool] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class GetStickyModelRequest(_message.Message):
    __slots__ = ("mode", "workspace")
    MODE_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    mode: str
    workspace: str
    def __init__(self, mode: _Optional[str] = ..., workspace: _Optional[str] = ...) -> None: ...

class SetStickyModelRequest(_message.Message):
    __slots__ = ("mode", "model", "workspace")
    MODE_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    WORKSPACE_FIELD_NUMBER: _ClassVar[int]
    mode: str
    model: str
    workspace: str
    def __init__(self, mode: _Optional[str] = ..., model: _Optional[str] = ..., workspace: _Optional[str] = ...) -> None: ...

class StickyModel(_message.Message):
    __slots__ = ("model",)
    MODEL_FIELD_NUMBER: _ClassVar[int]
    model: str
    def __init__(self, model: _Optional[str] = ...) -> None: ...

class Mode(_message.Message):
    __slots__ = ("slug", "name", "description", "when_to_use", "source", "tools", "groups", "error", "role_definition", "custom_instructions", "defined_at", "overrides")
    SLUG_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    WHEN_TO_USE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TOOLS_FIELD_NUMBER: _ClassVar[int]
    GROUPS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    ROLE_DEFINITION_FIELD_NUMBER: _ClassVar[int]
    CUSTOM_INSTRUCTIONS_FIELD_NUMBER: _ClassVar[int]
    DEFINED_AT_FIELD_NUMBER: _ClassVar[int]
    OVERRIDES_FIELD_NUMBER: _ClassVar[int]
    slug: str
    name: str
    description: str
    when_to_use: str
    source: ModeSource
    tools: _containers.RepeatedScalarFieldContainer[str]
    groups: _containers.RepeatedCompositeFieldContainer[GroupGrant]
    error: str
    role_definition: str
    custom_instructions: str
    defined_at: str
    overrides: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, slug: _Optional[str] = ..., name: _Optional[str] = ..., description: _Optional[str] = ..., when_to_use: _Optional[str] = ..., source: _Optional[_Union[ModeSource, str]] = ..., tools: _Optional[_Iterable[str]] = ..., groups: _Optional[_Iterable[_Union[GroupGrant, _Mapping]]] = ..., error: _Optional[str] = ..., role_definition: _Optional[str] = ..., custom_instructions: _Optional[str] = ..., defined_at: _Optional[str] = ..., overrides: _Optional[_Iterable[str]] = ...) -> None: ...

class GroupGrant(_message.Message):
    __slots__ = ("group", "file_regex", "description", "has_allow", "allow", "ask", "deny", "unclear", "trust", "products")
    GROUP_FIELD_NUMBER: _ClassVar[int]
    FILE_REGEX_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    HAS_ALLOW_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    ASK_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    UNCLEAR_FIELD_NUMBER: _ClassVar[int]
    TRUST_FIELD_NUMBER: _ClassVar[int]
    PRODUCTS_FIELD_NUMBER: _ClassVar[int]
    group: str
    file_regex: str
    description: str
    has_allow: bool
    allow: _containers.RepeatedScalarFieldContainer[str]
    ask: _containers.RepeatedScalarFieldContainer[str]
    deny: _containers.RepeatedScalarFieldContainer[str]
    unclear: str
    trust: _containers.RepeatedScalarFieldContainer[str]
    products: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, group: _Optional[str] = ..., file_regex: _Optional[str] = ..., description: _Optional[str] = ..., has_allow: _Optional[bool] = ..., allow: _Optional[_Iterable[str]] = ..., ask: _Optional[_Iterable[str]] = ..., deny: _Optional[_Iterable[str]] = ..., unclear: _Optional[str] = ..., trust: _Optional[_Iterable[str]] = ..., products: _Optional[_Iterable[str]] = ...) -> None: ...
