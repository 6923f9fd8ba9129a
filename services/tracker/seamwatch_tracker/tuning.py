"""The tracker's thresholds. One set serves every camera, since all are in seconds and in object sizes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # The motion model. Each is a standard deviation.
    box_noise: float = 0.06
    """Of a detected box, in object sizes."""
    box_wander: float = 0.15
    """Of a box's place and size over a second, whatever its velocity."""
    acceleration: float = 0.3
    """Of the velocity over a second, in object sizes a second."""
    speed_change: float = 0.5
    """More of it, as a share of the speed: in perspective, what is fast slows or quickens fast."""
    first_speed: float = 4.0
    """Of a new track's velocity, in object sizes a second."""
    surprise: float = 9.0
    """A box this far off (squared deviations) shows a sudden stop or start, and the velocity is learnt anew."""

    # Matching.
    gate: float = 13.3
    """The squared Mahalanobis distance that holds 99% of true matches."""
    widest_sizes: float = 0.25
    widest_travel: float = 0.25
    """A gate's deviation is at most these shares of the object's size and of its unseen travel."""
    least_iou: float = 0.3
    """A box that overlaps the prediction this much may match outside the gate."""
    weak_iou: float = 0.4
    """The overlap that a weak box needs."""
    prize: float = 14.0
    """What a match is worth before its costs, in nats."""
    iou_weight: float = 8.0
    appearance_weight: float = 6.0
    recovery_iou: float = 0.35
    recovery_seconds: float = 0.3
    """A track lost for less than this may have stopped or started suddenly."""

    # A track's second box, which no velocity predicts.
    first_prize: float = 3.0
    weak_penalty: float = 1.0
    resize_weight: float = 1.5
    top_speed: float = 3.0
    """In picture heights a second: how wide a new track's first gate is."""
    longest_first_step: float = 5.0
    """The same in object sizes."""
    belt_speed: float = 0.1
    """In picture heights a second. A slower track is stuck or standing, and tells nothing of the flow."""

    # A track's life.
    hits_to_confirm: int = 3
    misses_while_tentative: int = 1
    lost_seconds: float = 2.0
    """How long an unseen track waits for its object."""
    coast_seconds: float = 0.3
    """How long an unseen track is still reported, at its predicted place."""
    longest_step: float = 2.0
    """Over a longer time without frames nothing can be predicted, and only tracks that stand wait where they were."""
    standing_speed: float = 0.03
    """In picture heights a second."""
