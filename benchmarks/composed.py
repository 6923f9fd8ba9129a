"""The alarms benchmark on scenes composed from real pixels of the train splits. It is for development."""

import sys
from functools import partial
from pathlib import Path

from benchmarks.alarms import report
from benchmarks.real_materials import Footage, RealMaterials
from benchmarks.scene_runs import measure, option_parser
from seamwatch_cli.simulator.scene import Scene


def main() -> None:
    parser = option_parser(__doc__, first=1000, count=40)
    parser.add_argument("data", type=Path, help="the folder that holds `foreign` and `lumps`")
    options = parser.parse_args()
    for name in ("foreign", "lumps"):
        if not (folder := options.data / name / "images/train").is_dir():
            sys.exit(f"{folder} is no folder: run with DATA=folder. docs/benchmarks.md says what it must hold.")
    report(*measure(options, partial(Scene, materials=partial(RealMaterials, Footage(options.data)))))


if __name__ == "__main__":
    main()
