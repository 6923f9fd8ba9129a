"""How much of the view can be made out, beside the best that it has been."""

from dataclasses import dataclass, field

import numpy as np

from seamwatch.arrays import Flags
from seamwatch_rules.baseline import Baseline
from seamwatch_rules.view import thresholds as limit
from seamwatch_rules.view.background import Background
from seamwatch_rules.view.grid import CELL, cell_means, grown, quantile
from seamwatch_rules.view.samples import Sample


@dataclass
class Clarity:
    obscured: str = ""
    """Why the latest picture is of no use: `dark` or `dust_or_cover`."""
    fade: float = 1
    """The share of their usual contrast that the landmarks have now, or those beside the flow if that is less."""
    brightening: float = 1
    """The flow's brightness, as a share of the usual and beyond any change of the whole picture's light."""
    overall: Baseline = field(default_factory=Baseline)
    landmarks: Baseline = field(default_factory=Baseline)
    edges: Baseline = field(default_factory=Baseline)
    flow: Baseline = field(default_factory=Baseline)
    flow_middle: Baseline = field(default_factory=Baseline)
    """Contrasts. The flow has two, since that of its sharper cells may be only the rim of a cloud."""
    light: Baseline = field(default_factory=Baseline)
    flow_light: Baseline = field(default_factory=Baseline)

    @property
    def is_dimmed(self) -> bool:
        return self.fade < limit.DIMMED_SHARE or self.landmarks.mean < limit.DIMMED_SHARE * self.landmarks.best

    def update(self, sample: Sample, background: Background, flow: Flags | None, *, has_objects: bool) -> None:
        contrast = np.sqrt(np.maximum(cell_means(sample.detail * sample.detail), 0))
        light = sample.grey[CELL // 2 :: CELL, CELL // 2 :: CELL]
        fixed, margin = background.landmark_cells, limit.RECOVERY if self.obscured else 1
        overall = quantile(contrast[~background.text] if background.text.size else contrast, 0.85)
        readings = [(self.overall, overall)]
        self.fade = self.brightening = edge_fade = 1.0
        if fixed is not None:
            readings += [(self.landmarks, quantile(contrast[fixed], 0.5)), (self.light, float(light[fixed].mean()))]
            self.fade = min(1, _ratio(*readings[1]))
            faded = readings[1][1] < margin * limit.FADED_SHARE * self.landmarks.best
        else:
            # A belt that fills the view loses its texture by running empty too, but not its light.
            readings.append((self.flow_light, float(light.mean())))
            self.brightening = _ratio(*readings[1])
            relit = not 1 / limit.VEIL_BRIGHTNESS < self.brightening < limit.VEIL_BRIGHTNESS
            faded = relit and overall < margin * limit.FADED_SHARE * self.overall.best
        is_blank = overall < margin * limit.MIN_CONTRAST and (flow is None or fixed is not None or faded)
        veiled = False
        if fixed is not None and flow is not None:
            on_flow = [(self.flow, quantile(contrast[flow], 0.8)), (self.flow_light, float(light[flow].mean()))]
            self.brightening = _ratio(*on_flow[1]) / max(1, _ratio(*readings[2]))
            if np.count_nonzero(beside := fixed & grown(flow, 3)) >= limit.MIN_MOVING_CELLS:
                on_flow.append((self.edges, quantile(contrast[beside], 0.5)))
                edge_fade = _ratio(*on_flow[2])
            self.fade = min(self.fade, edge_fade)
            on_flow.append((self.flow_middle, quantile(contrast[flow], 0.4)))
            hidden = any(
                now < margin * min(limit.AMPLE_CONTRAST / 2, limit.FADED_SHARE * usual.mean)
                for usual, now in (on_flow[0], on_flow[-1])
            )
            veiled = hidden and (self.brightening > limit.VEIL_BRIGHTNESS or edge_fade < limit.VEIL_EDGE_SHARE)
            readings += on_flow
        # A sharp object before a plain wall is a clear picture.
        is_sharp = has_objects and quantile(contrast, 0.97) > limit.AMPLE_CONTRAST
        if (veiled or is_blank or (faded and overall < margin * limit.AMPLE_CONTRAST)) and not is_sharp:
            self.obscured = "dark" if light.mean() < limit.DARK else "dust_or_cover"
        else:
            self.obscured = ""
            for baseline, value in readings:
                baseline.learn(value)


def _ratio(baseline: Baseline, value: float) -> float:
    return (value + 1e-3) / (baseline.mean + 1e-3) if baseline.samples else 1
