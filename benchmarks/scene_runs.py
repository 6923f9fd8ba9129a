"""Films a range of random scenes and runs releases on them. A folder keeps both the clips and the events."""

import argparse
import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import yaml

from benchmarks.common import SEAMWATCH, summary_in
from benchmarks.scoring import Record, Score, score
from seamwatch_cli.simulator.filming import film
from seamwatch_cli.simulator.scene import Scene
from seamwatch_cli.simulator.truth import truth_of

CAMERAS_A_RUN = 20
CURRENT = "now"

Scores = dict[str, list[Score]]
"""For each release by name, a score a scene."""


@dataclass(frozen=True)
class Release:
    name: str
    command: Sequence[str]
    identity: str
    """Kept events are used only while this is the same."""


def option_parser(description: str | None, first: int, count: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--first", type=int, default=first, help="the first seed (%(default)s)")
    parser.add_argument("--count", type=_positive, default=count, help="how many seeds (%(default)s)")
    parser.add_argument("--folder", type=Path, help="keeps the clips and each release's events for next time")
    parser.add_argument("--jobs", type=_positive, default=1, help="how many cores to use (%(default)s)")
    parser.add_argument("--baseline", metavar="COMMAND", help="what stands for `seamwatch` in a release to compare")
    parser.add_argument("--baseline-name", default="baseline", help="its name, under which its events are kept")
    parser.add_argument("--film-only", action="store_true", help="fill the folder, and run nothing")
    return parser


def measure(
    options: argparse.Namespace, make: Callable[[int], Scene], more_rules: Sequence[str] = ()
) -> tuple[list[Record], Scores]:
    """Return each scene's truth, and the scores."""
    cv2.setNumThreads(0)
    if options.film_only and not options.folder:
        sys.exit("--film-only needs --folder")
    releases = [Release(CURRENT, [str(SEAMWATCH)], _source_hash())]
    if options.baseline:
        releases.append(Release(options.baseline_name, shlex.split(options.baseline), options.baseline_name))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        seeds = range(options.first, options.first + options.count)
        folders = [(options.folder or Path(scratch)).resolve() / str(seed) for seed in seeds]
        truths = list(pool.map(lambda seed, folder: _filmed(make(seed), folder), seeds, folders))
        if options.film_only:
            sys.exit()
        rules = {folder: _rules(truth, more_rules) for folder, truth in zip(folders, truths)}
        scores = {}
        for release in releases:
            wanted = [folder for folder in folders if not _is_kept(release, folder, rules[folder])]
            size = max(1, min(CAMERAS_A_RUN, -(-len(wanted) // options.jobs)))
            list(pool.map(partial(_run, release, rules), (wanted[n : n + size] for n in range(0, len(wanted), size))))
            runs = [json.loads(_events_file(release, folder).read_text()) for folder in folders]
            scores[release.name] = [score(truth, run["events"], run["unable"]) for truth, run in zip(truths, runs)]
    return truths, scores


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(map(str, row)), "|")


def print_faults(truths: Sequence[Record], faults: Sequence[Sequence[str]]) -> None:
    print()
    for truth, found in zip(truths, faults):
        if found:
            print(f"- {truth['seed']} ({', '.join([truth['plot'], *truth['troubles']])}): {'; '.join(found)}")


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def _source_hash() -> str:
    """Of the code and models that `seamwatch run` uses, committed or not."""
    digest, root = hashlib.sha256(), Path(__file__).parents[1]
    for file in sorted(file for part in ("libs", "services", "cli") for file in (root / part).rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _filmed(scene: Scene, folder: Path) -> Record:
    truth, kept = truth_of(scene), folder / "truth.json"
    if not (kept.exists() and json.loads(kept.read_text()) == truth):
        kept.unlink(missing_ok=True)
        shutil.rmtree(folder / "events", ignore_errors=True)
        film(scene, folder)
    return truth


def _rules(truth: Record, more_rules: Sequence[str]) -> dict[str, Any]:
    rules: dict[str, Any] = {rule: {} for rule in ("retention", "blockage", *more_rules)}
    return rules if truth["crossings"] is None else {**rules, "count": {"line": truth["line"]}}


def _events_file(release: Release, folder: Path) -> Path:
    return folder / "events" / f"{release.name}.json"


def _is_kept(release: Release, folder: Path, rules: Record) -> bool:
    file = _events_file(release, folder)
    run = json.loads(file.read_text()) if file.exists() else {}
    return (run.get("identity"), run.get("rules")) == (release.identity, rules)


def _run(release: Release, rules: Mapping[Path, Record], folders: Sequence[Path]) -> None:
    cameras = [{"id": f"seed-{f.name}", "source": str(f / "clip.mp4"), "rules": rules[f]} for f in folders]
    with tempfile.TemporaryDirectory() as scratch:
        site, out = Path(scratch, "site.yaml"), Path(scratch, "out")
        site.write_text(
            yaml.safe_dump({"device": "cpu", "threads": 1, "evidence": {"enabled": False}, "cameras": cameras})
        )
        done = subprocess.run([*release.command, "run", site, "--out", out], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{release.name} failed on seeds {folders[0].name} to {folders[-1].name}:\n{done.stderr}")
        summary = summary_in(out)["cameras"]
        lines = (out / "events.jsonl").read_text().splitlines() if (out / "events.jsonl").exists() else []
    events = [json.loads(line) for line in lines]
    for folder, camera in zip(folders, cameras):
        run = {
            "identity": release.identity,
            "rules": camera["rules"],
            "unable": summary[camera["id"]].get("unable", {}),
            "events": [event for event in events if event["camera"] == camera["id"]],
        }
        file = _events_file(release, folder)
        file.parent.mkdir(exist_ok=True)
        file.with_suffix(".part").write_text(json.dumps(run))
        file.with_suffix(".part").replace(file)
    print(f"{release.name}: ran seeds {folders[0].name} to {folders[-1].name}", file=sys.stderr)
