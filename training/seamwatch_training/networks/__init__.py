"""The networks, by their `--arch` name."""

from collections.abc import Callable

from seamwatch_training.networks.detector import Detector
from seamwatch_training.networks.swift import swift

RECIPES: dict[str, Callable[[int, bool], Detector]] = {"swift": swift}
"""Each takes the number of classes, and whether to start from a pretrained backbone."""
