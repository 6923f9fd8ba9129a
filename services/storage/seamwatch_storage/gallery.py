"""The latest live picture of each camera that somebody is watching."""

from collections.abc import Callable

from seamwatch.inputs import WATCH_HOLDS
from seamwatch.times import SECOND
from seamwatch.v1.inputs_pb2 import Input, LivePicture

ASK_EVERY = WATCH_HOLDS // 3
FRESH_FOR = 3 * SECOND
"""An older picture would pass for the belt as it is now."""


class Gallery:
    def __init__(self, tell: Callable[[Input], None]) -> None:
        self._tell = tell
        self._asked_us: dict[tuple[str, bool], int] = {}
        self._pictures: dict[str, tuple[int, LivePicture]] = {}

    def post(self, picture: LivePicture, now_us: int) -> None:
        self._pictures[picture.camera] = now_us, picture

    def latest(self, camera: str, now_us: int, *, large: bool) -> LivePicture | None:
        """Asking is what keeps the pictures coming."""
        if abs(now_us - self._asked_us.get((camera, large), 0)) > ASK_EVERY:
            self._asked_us[camera, large] = now_us
            self._tell(Input(camera=camera, time_us=now_us, watch=Input.WATCH_LARGE if large else Input.WATCH_SMALL))
        arrived_us, picture = self._pictures.get(camera, (0, None))
        return picture if now_us - arrived_us < FRESH_FOR else None
