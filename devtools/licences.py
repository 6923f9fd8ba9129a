"""Rewrites the table of Python packages in docs/licences.md, from those that are installed."""

from collections import defaultdict
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PAGE = Path(__file__).parents[1] / "docs" / "licences.md"
HEADING = "| Licence, as declared | Packages |\n|---|---|\n"


def needed_by(name: str, extras: set[str]) -> set[str]:
    found = set()
    for need in map(Requirement, metadata.requires(name) or []):
        if not need.marker or any(need.marker.evaluate({"extra": extra}) for extra in {"", *extras}):
            found |= {canonicalize_name(need.name), *needed_by(need.name, need.extras)}
    return found


def shipped() -> set[str]:
    return needed_by("seamwatch", {"gateway"})


def licence_of(name: str) -> str:
    facts = metadata.metadata(name)
    classed = [line.split(" :: ")[-1] for line in facts.get_all("Classifier", []) if line.startswith("License ::")]
    return facts.get("License-Expression") or " or ".join(classed) or facts["License"].splitlines()[0]


def main() -> None:
    by_licence = defaultdict(list)
    for name in sorted(shipped()):
        by_licence[licence_of(name)].append(name)
    rows = "".join(f"| {licence} | {', '.join(names)} |\n" for licence, names in sorted(by_licence.items()))
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + HEADING + rows)


if __name__ == "__main__":
    main()
