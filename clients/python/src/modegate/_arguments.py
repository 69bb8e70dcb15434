"""The arguments that a tool will really get, which may not be those that the model sent."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_jsonable_python


def with_defaults(given: Mapping[str, Any], properties: Mapping[str, Any]) -> dict[str, Any]:
    """For a tool that parses its own input, and has only a JSON schema to show for it."""
    schemas = {name: schema for name, schema in properties.items() if isinstance(schema, dict)}
    defaults = {name: schema["default"] for name, schema in schemas.items() if "default" in schema}
    unknown = given.keys() - properties.keys()
    if unknown and defaults.keys() - given.keys():
        # It could be another name for the argument whose default would be judged.
        raise ValueError(f"there is no argument {min(unknown)!r}")
    return defaults | dict(given)


def under_every_name(values: Mapping[str, Any], fields: Mapping[str, Any]) -> dict[str, Any]:
    """Validated values as JSON, by parameter name and by alias, since a rule may use either."""
    plain = {name: to_jsonable_python(value, fallback=lambda _: None) for name, value in values.items()}
    aliased = {alias: plain[name] for name in plain if name in fields for alias in _aliases(fields[name])}
    return aliased | plain


def _aliases(field: object) -> Iterator[str]:
    """Pydantic 1 has only `alias`."""
    alias = getattr(field, "validation_alias", None) or getattr(field, "alias", None)
    return (choice for choice in getattr(alias, "choices", [alias]) if isinstance(choice, str))


def complaint(error: Exception) -> str:
    """What to tell the model. Pydantic's own text quotes the input, injected values included."""
    cause = str(error)
    if isinstance(error, ValidationError):
        cause = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    return f"the tool's arguments are not valid: {cause}"
