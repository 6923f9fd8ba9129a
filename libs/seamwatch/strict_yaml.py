"""Reads YAML into a pydantic model, with errors that name the line and never quote it."""

import difflib
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from seamwatch.errors import SeamwatchError
from seamwatch.limits import MAX_SITE_FILE_BYTES

Model = TypeVar("Model", bound=BaseModel)
Place = tuple[str | int, ...]

MAX_VALUES = 300_000
"""Aliases can make a small file unfold without end."""

_LOOKALIKES = {"\u00a0": "a no-break space", "\uff1a": "a full-width colon"}
_PLAINER = {
    "model_type": "should hold `key: value` lines",
    "dict_type": "should hold `key: value` lines",
    "tuple_type": "should be a list",
    "string_type": "should be text",
    "float_parsing": "should be a number, written like 0.5",
}


def read_yaml(path: Path, model: type[Model]) -> Model:
    document = _Document(path)
    try:
        return model.model_validate(document.value)
    except ValidationError as error:
        # A mistyped key also makes the right one missing, and is the better clue.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        raise SeamwatchError(f"{path}, line {document.line(fault['loc'])}: {_explain(fault, model)}") from None


class _Document:
    """Every scalar stays text until the model says what it is, so that the camera `010` is not the number 8."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[Place, int] = {(): 1}
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SITE_FILE_BYTES + 1)
            if len(data) > MAX_SITE_FILE_BYTES:
                raise SeamwatchError(f"{path} is over the limit of {MAX_SITE_FILE_BYTES // 2**20} MB")
            self._loader = yaml.SafeLoader(data)
            if (root := self._loader.get_single_node()) is None:
                raise SeamwatchError(f"{path} is empty")
            self.value = self._unfold(root, ())
        except OSError as error:
            raise SeamwatchError(f"{path}: {error.strerror}") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            problem = "a tab; indent with spaces" if "'\\t'" in str(error.problem) else error.problem
            hints = [f". The file has {name}: retype it" for mark, name in _LOOKALIKES.items() if mark.encode() in data]
            raise SeamwatchError(f"{path}, line {line}: not valid YAML: {problem}{''.join(hints)}") from None
        except yaml.YAMLError:
            raise SeamwatchError(f"{path} is not UTF-8 text: save it as UTF-8") from None
        except RecursionError:
            raise SeamwatchError(f"{path} is nested too deeply") from None

    def line(self, place: Place) -> int:
        return self._lines.get(place) or self.line(place[:-1])

    def _unfold(self, node: yaml.Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        if len(self._lines) > MAX_VALUES:
            raise SeamwatchError(f"{self._path} is over the limit of {MAX_VALUES:,} values")
        if isinstance(node, yaml.SequenceNode):
            return [self._unfold(item, (*place, index)) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return None if node.tag.endswith(":null") else node.value
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key, value in node.value:
            name, line = key.value, key.start_mark.line + 1
            if not isinstance(name, str):
                raise SeamwatchError(f"{self._path}, line {line}: a key should be a plain word")
            if name in mapping:
                raise SeamwatchError(f"{self._path}, line {line}: `{name}` is given twice")
            self._lines[*place, name] = line
            unfolded = self._unfold(value, (*place, name))
            if name == "<<" and isinstance(unfolded, dict):
                inherited = unfolded
            else:
                mapping[name] = unfolded
        return inherited | mapping


def _explain(fault: ErrorDetails, model: type[BaseModel]) -> str:
    keys = [part for part in fault["loc"] if isinstance(part, str)]
    subject = f"`{keys[-1]}`" if keys else "the file"
    if fault["type"] == "extra_forbidden":
        known = _keys_under(model, keys[:-1])
        # Only its first word: a line that lacks the space after its colon is all key, password included.
        typed = keys[-1].split(":")[0]
        nearest = difflib.get_close_matches(typed.lower(), known, n=1, cutoff=0)[0]
        return f"unknown key `{typed}`. The nearest known key is `{nearest}` (known here: {', '.join(known)})"
    if fault["type"] == "missing":
        return f"{subject} is missing" if isinstance(fault["loc"][-1], str) else f"{subject} has too few items"
    if fault["type"] in _PLAINER:
        return f"{subject} {_PLAINER[fault['type']]}"
    words = fault["msg"].removeprefix("Value error, ").replace(" after validation", "")
    return f"{subject} {words[words.find('should') :] if ' should ' in words else words}"


def _keys_under(model: type[BaseModel], keys: list[str]) -> list[str]:
    path = iter(keys)
    for key in path:
        kind: Any = model.model_fields[key].annotation
        while not (isinstance(kind, type) and issubclass(kind, BaseModel)):
            if get_origin(kind) is dict:
                next(path)  # A name of the user's own, such as a class's.
                kind = get_args(kind)[1]
            else:
                kind = get_args(kind)[0]
        model = kind
    return list(model.model_fields)
