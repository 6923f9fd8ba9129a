"""What a process may run on."""

import os
import sys
from typing import Literal

Device = Literal["auto", "cpu", "cuda"]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
