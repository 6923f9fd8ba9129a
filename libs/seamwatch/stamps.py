"""How settings are written into a camera's stream, so that a release can add one and every stamp keeps its meaning.

A stamp holds each setting's value, default or not, so a replay never depends on a later release's defaults. It leaves
out only those that are None or have their `Implied` value. A new setting must be one of the two by default, or it
would change every camera's stamp and hash.
"""

import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationInfo

from seamwatch.errors import SeamwatchError

Model = TypeVar("Model", bound=BaseModel)

STAMP_FORMAT = 1
"""The latest that this release reads; a stamp with no `format` key has 1.

Write a higher one only into a stamp that an earlier release must refuse, and not read in part.
"""
_FROM_STAMP = object()


@dataclass(frozen=True)
class Implied:
    """What a stamp without this setting means: `margin: Annotated[float, Implied(2)] = 2`.

    The default may change in a later release. The implied value never does.
    """

    value: object


def write_stamp(settings: BaseModel, names: set[str]) -> str:
    return settings.model_dump_json(include=names, exclude=_left_out(settings))


def read_stamp(model: type[Model], stamp: str) -> Model:
    values = json.loads(stamp)
    if (found := values.get("format", 1)) > STAMP_FORMAT:
        raise SeamwatchError(f"the camera's stamped settings have format {found}, which needs a later Seamwatch")
    return model.model_validate(values, context=_FROM_STAMP)


def as_stamped(model: type[BaseModel], given: Any, info: ValidationInfo) -> Any:
    """Pass over a later release's keys in a stamp, and fill in what it implies. A site file's values stay as given."""
    if info.context is not _FROM_STAMP or not isinstance(given, dict):
        return given
    return _implied(model) | {name: value for name, value in given.items() if name in model.model_fields}


def _implied(model: type[BaseModel]) -> dict[str, object]:
    fields = model.model_fields.items()
    return {name: mark.value for name, field in fields for mark in field.metadata if isinstance(mark, Implied)}


def _left_out(value: object) -> dict[str, Any]:
    """Return pydantic's nested `exclude`."""
    if isinstance(value, dict):
        return {key: _left_out(each) for key, each in value.items()}
    if not isinstance(value, BaseModel):
        return {}
    implied = _implied(type(value))
    return {name: True if each == implied.get(name) else _left_out(each) for name, each in value}
