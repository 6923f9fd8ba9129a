"""Loss and precision curves, as SVG, whose text the viewer draws in any script."""

import warnings
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from seamwatch_training.scoring import Score

POINTS = 200

matplotlib.rcParams.update({"svg.fonttype": "none", "text.parse_math": False})


def draw_losses(losses: list[dict[str, float]], steps_an_epoch: int, path: Path) -> None:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    spans = np.array_split(np.arange(len(losses)), min(POINTS, len(losses)))
    for name in losses[0]:
        values = np.array([step[name] for step in losses])
        axes.plot([(s[-1] + 1) / steps_an_epoch for s in spans], [values[s].mean() for s in spans], label=name)
    axes.set(xlabel="epoch", ylabel="training loss", yscale="log")
    axes.legend()
    _save(figure, path)


def draw_curves(classes: dict[str, Score], threshold: float, path: Path) -> None:
    figure = Figure((10, 8), layout="constrained")
    trade_off, *by_threshold = figure.subplots(2, 2).flat
    thresholds = np.linspace(0, 1, POINTS)
    for score in classes.values():
        curves = score.curves(thresholds)
        trade_off.plot(curves[1], curves[0])
        for axes, curve in zip(by_threshold, curves):
            axes.plot(thresholds, curve)
    trade_off.set(xlabel="recall", ylabel="precision", xlim=(0, 1), ylim=(0, 1.02))
    trade_off.legend(trade_off.lines, [f"{name}: AP50 {100 * s.ap50:.1f}" for name, s in classes.items()])
    for axes, name in zip(by_threshold, ("precision", "recall", "F1")):
        axes.axvline(threshold, color="grey", linestyle=":")
        axes.set(xlabel="threshold", ylabel=name, xlim=(0, 1), ylim=(0, 1.02))
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # It measures text in a font that has no Chinese.
        figure.savefig(path, format="svg")
