"""Belt: stopped, slow or empty, from its picture and from what SCADA says of its drive."""

from dataclasses import dataclass, field

from seamwatch.settings import BeltSettings
from seamwatch.v1.events_pb2 import Details
from seamwatch.v1.frames_pb2 import DRIVE_RUNNING, DRIVE_STOPPED
from seamwatch_rules.belt_picture import BeltPicture
from seamwatch_rules.journal import Journal
from seamwatch_rules.usual import Usual

STOPPED, SLOW, EMPTY = KINDS = "belt_stopped", "belt_slow", "belt_empty"
GLITCH_SECONDS = 0.2
RESUMED_SECONDS = 1.0
SPEED_SAMPLES = 12


@dataclass
class Belt:
    since: dict[str, float] = field(default_factory=dict)
    """When each condition that holds now began."""
    halted_at: float | None = None
    """The last time that the belt as a whole stood still."""
    planned_at: float | None = None
    """The last time that SCADA reported the drive stopped."""
    usual_speed: Usual = field(default_factory=Usual)

    def has_run_for(self, seconds: float, clock: float) -> bool:
        """Until it has, a lump that stands still may be riding a belt that does."""
        return self.halted_at is None or clock - self.halted_at > seconds + GLITCH_SECONDS

    def update(self, picture: BeltPicture, drive: int, clock: float, settings: BeltSettings, journal: Journal) -> None:
        running, planned = picture.state == "running", drive == DRIVE_STOPPED
        still = picture.state == "still" or (drive == DRIVE_RUNNING and not running and not picture.bare)
        slow = self._is_slow(picture, settings)
        conditions = {"running": running, "still": still, "bare": picture.bare, "loaded": not picture.bare}
        conditions |= {"slow": slow is True, "up_to_speed": slow is False}
        self.since = {name: self.since.get(name, clock) for name, holds in conditions.items() if holds}

        def lasted(name: str, seconds: float) -> bool:
            return name in self.since and clock - self.since[name] >= seconds

        # A picture that runs outweighs a report of a stop, or a stuck signal would hide every jam.
        if lasted("still", GLITCH_SECONDS) or (planned and not running):
            self.halted_at = clock
        if planned:
            self.planned_at = clock
            for kind in KINDS:
                journal.clear("planned_stop", kind)
        for kind, condition, reason in [
            (STOPPED, "running", "belt_running"),
            (SLOW, "up_to_speed", "speed_restored"),
            (EMPTY, "loaded", "belt_loaded"),
        ]:
            if lasted(condition, RESUMED_SECONDS):
                journal.clear(reason, kind)
        starting = (
            drive == DRIVE_RUNNING and self.planned_at is not None and clock - self.planned_at < settings.start_seconds
        )
        if planned or starting or journal.is_open(STOPPED):
            return
        if lasted("still", settings.seconds):
            journal.clear(STOPPED, SLOW)
            journal.raise_alarm(STOPPED, "", Details(reason="drive_running" if drive == DRIVE_RUNNING else ""))
        elif lasted("slow", settings.slow_seconds):
            journal.raise_alarm(SLOW, "", Details(metres_a_second=picture.metres_a_second))
        elif lasted("bare", settings.empty_seconds):
            journal.raise_alarm(EMPTY, "", Details())

    def _is_slow(self, picture: BeltPicture, settings: BeltSettings) -> bool | None:
        """A bare belt shows too little for a verdict."""
        speed = picture.metres_a_second if settings.metres_a_second else picture.speed
        if not speed or picture.bare:
            return None
        usual = settings.metres_a_second or self.usual_speed.value * (self.usual_speed.samples >= SPEED_SAMPLES)
        if not (slow := speed < settings.slow_share * usual):
            self.usual_speed.learn(speed)
        return slow
