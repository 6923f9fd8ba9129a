"""Jams, stops, counts and false alarms on random scenes with default settings, by kind of trouble."""

from collections.abc import Callable, Sequence

from benchmarks.scene_runs import CURRENT, Scores, measure, option_parser, print_faults, print_table
from benchmarks.scoring import IN_TIME, MAIN_RULES, Record, Score
from seamwatch_cli.simulator.scene import TROUBLES, Scene

COLUMNS: dict[str, Callable[[Score], int]] = {
    "Scenes with a false alarm": lambda score: bool(score.false_alarms),
    "Stops missed": lambda score: len(score.missed_stops),
    "...while working": lambda score: score.stops_missed_while_working,
    "Scenes with a wrong count": lambda score: score.wrong_count,
    "...while counting worked": lambda score: score.wrong_count_while_working,
    "Cannot tell": lambda score: score.cannot_tell(*MAIN_RULES),
    "Cannot tell: `camera_moved`": lambda score: score.cannot_tell("camera_moved"),
}


def report(truths: Sequence[Record], scores: Scores) -> None:
    groups = {name: [n for n, truth in enumerate(truths) if name in truth["troubles"]] for name in TROUBLES}
    groups["none"] = [n for n, truth in enumerate(truths) if not truth["troubles"]]
    groups["all"] = list(range(len(truths)))
    counted = any(score.counted for score in scores[CURRENT])
    columns = {heading: column for heading, column in COLUMNS.items() if counted or "count" not in heading}
    rows = []
    for name, members in groups.items():
        chosen = [[release[n] for n in members] for release in scores.values()]
        jams, stops = sum(score.jams for score in chosen[0]), sum(score.stops for score in chosen[0])
        in_time = [_share(sum(score.jams_in_time for score in release), jams) for release in chosen]
        cells = [" / ".join(str(sum(map(column, release))) for release in chosen) for column in columns.values()]
        rows.append([name, len(members), jams, stops, " / ".join(in_time), *cells])
    print(f"Seeds {truths[0]['seed']} to {truths[-1]['seed']}. Each result is: {' / '.join(scores)}.\n")
    print_table(["Trouble", "Scenes", "Jams", "Stops", f"Jams raised within {IN_TIME:g} s", *columns], rows)
    print_faults(truths, [score.faults() for score in scores[CURRENT]])


def _share(part: int, whole: int) -> str:
    return f"{part} ({part / whole:.1%})" if whole else "-"


def main() -> None:
    report(*measure(option_parser(__doc__, first=10_000, count=300).parse_args(), Scene))


if __name__ == "__main__":
    main()
