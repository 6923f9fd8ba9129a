"""What really happens in a random scene, as plain data."""

from typing import Any

import numpy as np

from seamwatch_cli.simulator.layout import SIZE
from seamwatch_cli.simulator.materials import LUMPS
from seamwatch_cli.simulator.plot import Thing
from seamwatch_cli.simulator.scene import TROUBLES, Scene


def truth_of(scene: Scene) -> dict[str, Any]:
    """Times are seconds into the clip, and boxes and the line are in fractions of the picture."""
    stuck = [(thing.stuck, thing.shape) for thing in scene.things if thing.stuck]
    jams = [
        {**_span(*span), "box": _rounded(box / (SIZE * 2)), "shape": shape}
        for (span, shape), box in zip(stuck, scene.stuck_boxes())
    ]
    crossings = [_crossing(scene, thing) for thing in scene.things if thing.along[0] < 0 < thing.along[-1]]
    return {
        "seed": scene.seed,
        "plot": scene.plot,
        "troubles": [name for name in TROUBLES if name in scene.troubles],
        "seconds": _rounded(scene.seconds),
        "fps": scene.fps,
        "jams": sorted(jams, key=lambda jam: jam["from"]),
        "stops": [_span(*scene.drive.stop)] if scene.drive.stop else [],
        "line": _rounded(scene.layout.count_line()),
        "crossings": sorted(crossings, key=lambda each: each["time"]) if scene.materials.countable else None,
        "details": _details(scene),
    }


def _crossing(scene: Scene, thing: Thing) -> dict[str, Any]:
    """`from` and `until` bound the time for which it is within its own length of the line."""
    near, time, past = np.interp([-thing.length, 0, thing.length], np.maximum.accumulate(thing.along), scene.times)
    kind = "lump" if thing.shape in LUMPS else "foreign"
    return {"time": _rounded(time), **_span(near, past), "direction": "forward", "kind": kind}


def _details(scene: Scene) -> dict[str, Any]:
    """What was drawn, to help find out why a scene failed."""
    return {
        "heading": _rounded(scene.layout.heading),
        "speed": _rounded(scene.drive.speed),
        "belt_width": _rounded(scene.layout.width),
        "repeats": scene.repeats,
        "crf": scene.crf,
        "bars": len(scene.layout.bars),
        "shake_pixels": scene.shake and _rounded(scene.shake.pixels),
        "flicker_depth": scene.flicker and _rounded(scene.flicker.depth),
        "light_changes": scene.lamps and _rounded(scene.lamps.changes),
        "dust_peaks": scene.dust and _rounded(scene.dust.peaks),
        "people": [
            {
                "passes": _rounded(person.passes),
                "at": _rounded(person.place / SIZE),
                "pause": person.pause and _span(*person.pause),
            }
            for person in scene.people
        ],
        "spillage": [_rounded(thing.box(-1) / (SIZE * 2)) for thing in scene.things if thing.spilt],
    }


def _span(begins: float, ends: float) -> dict[str, float]:
    return {"from": _rounded(begins), "until": _rounded(ends)}


def _rounded(values: np.typing.ArrayLike) -> Any:
    return np.round(np.asarray(values, float), 4).tolist()
