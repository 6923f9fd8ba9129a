"""The rules' memory as it is stored, and the migrations that bring earlier formats up to this one."""

import json
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from seamwatch.errors import SeamwatchError
from seamwatch_rules.memory import Memory

Saved = dict[str, Any]
_MEMORY = TypeAdapter(Memory)


def _to_one_view(saved: Saved) -> None:
    """Each picture rule kept its own measures, which the view cannot use. It is learnt anew in a few seconds."""
    del saved["belt_picture"], saved["belt"]["halted_at"], saved["belt"]["usual_speed"]
    blind = saved["camera_blind"]
    del blind["usual_detail"], blind["usual_high_detail"], blind["freeze"]
    saved["camera_moved"] = {"moved_at": saved["camera_moved"]["matched_at"]}


MIGRATIONS: dict[int, Callable[[Saved], None]] = {1: _to_one_view}
"""Each changes a memory of that format into one of the next."""
FORMAT = max(MIGRATIONS) + 1


def write_memory(memory: Memory) -> bytes:
    return _MEMORY.dump_json(memory)


def read_memory(format_: int, memory_json: bytes) -> Memory:
    """A key that no field takes is refused, since it holds something that would otherwise be lost in silence."""
    if format_ > FORMAT:
        raise SeamwatchError(f"a rules checkpoint has format {format_}, which needs a later Seamwatch")
    try:
        if format_ < FORMAT:
            saved = json.loads(memory_json)
            for step in range(format_, FORMAT):
                MIGRATIONS[step](saved)
            memory_json = json.dumps(saved).encode()
        return _MEMORY.validate_json(memory_json, extra="forbid")
    except ValidationError as error:
        problem = ".".join(map(str, error.errors()[0]["loc"]))
    except (KeyError, ValueError) as error:
        problem = str(error)
    raise SeamwatchError(f"a rules checkpoint does not fit its format {format_}, at {problem}")
