"""Reads a network back out of its ONNX file, for fine-tuning and `explain`."""

from pathlib import Path

import onnx
import torch

from seamwatch.errors import SeamwatchError
from seamwatch.model_info import METADATA_KEY, ModelInfo
from seamwatch_training.networks.detector import Detector
from seamwatch_training.pruning import Weights, take_widths

PREFIX = "network."


def read_weights(path: Path) -> tuple[ModelInfo, Weights]:
    model = onnx.load_model_from_string(path.read_bytes())
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if METADATA_KEY not in metadata:
        raise SeamwatchError(f"{path} is not from `seamwatch train`, so its network is unknown")
    weights = {
        tensor.name.removeprefix(PREFIX): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in model.graph.initializer
        if tensor.name.startswith(PREFIX)
    }
    for node in model.graph.node:  # The exporter stores equal weights once.
        if node.op_type == "Identity" and node.output[0].startswith(PREFIX):
            weights[node.output[0].removeprefix(PREFIX)] = weights[node.input[0].removeprefix(PREFIX)]
    return ModelInfo.model_validate_json(metadata[METADATA_KEY]), weights


def load_matching(network: Detector, weights: Weights) -> None:
    """With another number of classes, the last layer starts afresh."""
    take_widths(network.backbone, weights)
    own = network.state_dict()
    matching = {name: value for name, value in weights.items() if name in own and value.shape == own[name].shape}
    network.load_state_dict(matching, strict=False)
