"""The rules' stored memory: nothing in it is dropped in silence, and its fields change only with its format."""

import json
from dataclasses import is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest
from box_belts import observe, passing

from seamwatch.errors import SeamwatchError
from seamwatch_rules import snapshots
from seamwatch_rules.memory import Memory
from seamwatch_rules.rules import Rules
from seamwatch_tracker.tracker import Tracker


@pytest.fixture
def state():
    tracker, rules = Tracker(), Rules("belt")
    for observation in observe([passing(2)], 4):
        rules.update(tracker.update(observation))
    return rules.save()


def rename_totals(state):
    saved = json.loads(state.memory_json)
    saved["sums"] = saved.pop("totals")
    state.memory_json = json.dumps(saved).encode()


def test_a_field_that_nothing_takes_is_refused_by_name(state):
    rename_totals(state)
    with pytest.raises(SeamwatchError, match=r"does not fit its format .*sums"):
        Rules("belt", state)


def test_a_migration_carries_a_renamed_field_over(state, monkeypatch):
    rename_totals(state)
    monkeypatch.setitem(snapshots.MIGRATIONS, state.format, lambda saved: saved.update(totals=saved.pop("sums")))
    monkeypatch.setattr(snapshots, "FORMAT", state.format + 1)
    assert Rules("belt", state).status().forward == 1


def test_a_later_format_is_refused(state):
    state.format += 1
    with pytest.raises(SeamwatchError, match="needs a later Seamwatch"):
        Rules("belt", state)


def stored_fields(kind=Memory):
    fields = get_type_hints(kind) if is_dataclass(kind) else {}
    within = [*get_args(kind), *fields.values()]
    return {f"{kind.__name__}.{name}" for name in fields}.union(*map(stored_fields, within))


def test_a_stored_field_goes_only_with_a_new_format():
    """To rename or remove one, add a migration and list the new format's fields."""
    listed = Path(__file__).with_name("snapshot_fields") / f"{snapshots.FORMAT}.txt"
    assert {"Memory.totals"} < set(listed.read_text().split()) <= stored_fields()
