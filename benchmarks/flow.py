"""False alarms in hours of ordinary flow, with troubles that recur throughout and the `belt` rule on."""

from dataclasses import replace
from functools import partial

from benchmarks.scene_runs import CURRENT, measure, option_parser, print_faults, print_table
from benchmarks.scoring import MAIN_RULES, NEVER_TRUE
from seamwatch_cli.simulator.scene import Scene

KINDS = ("retention", "blockage", "belt_stopped", *NEVER_TRUE)


def main() -> None:
    parser = option_parser(__doc__, first=20_000, count=60)
    parser.add_argument("--seconds", type=float, default=180, help="each scene's length (%(default)s)")
    options = parser.parse_args()
    truths, scores = measure(options, partial(Scene.long_flow, seconds=options.seconds), more_rules=["belt"])
    hours = sum(truth["seconds"] for truth in truths) / 3600
    print(f"False alarms in {hours:.2f} hours, seeds {truths[0]['seed']} to {truths[-1]['seed']}.\n")
    rows = []
    for name, release in scores.items():
        kinds = [alarm["kind"] for score in release for alarm in score.false_alarms]
        with_alarm = sum(bool(score.false_alarms) for score in release)
        unable = sum(score.cannot_tell(*MAIN_RULES, "belt") for score in release)
        rows.append([name, *map(kinds.count, KINDS), with_alarm, unable])
    print_table(["Release", *(f"`{kind}`" for kind in KINDS), "Scenes with any", "Scenes with cannot tell"], rows)
    print_faults(truths, [replace(score, missed_crossings=[], extra_counts=[]).faults() for score in scores[CURRENT]])


if __name__ == "__main__":
    main()
