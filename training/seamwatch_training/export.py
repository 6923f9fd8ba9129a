"""Writes a network as one ONNX file that describes itself."""

import copy
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from seamwatch.model_info import METADATA_KEY, ModelInfo
from seamwatch_training.networks.detector import Detector

OPSET = 18


class Deployed(nn.Module):
    """A network with the output that `best_boxes` reads."""

    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> Tensor:
        boxes, scores = self.network(pictures)
        near, far = boxes[..., :2], boxes[..., 2:]
        return torch.cat([(near + far) / 2, far - near, scores], dim=2).transpose(1, 2)


def export(network: Detector, info: ModelInfo, path: Path) -> None:
    """Every weight keeps its name and value, so the file can be trained further. ONNX Runtime folds them at load."""
    width, height = info.input_size
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Deployed(copy.deepcopy(network).cpu()).eval(),
            (torch.zeros(2, height, width, 3, dtype=torch.uint8),),
            path,
            input_names=["pictures"],
            output_names=["guesses"],
            dynamic_axes={"pictures": {0: "batch", 1: "height", 2: "width"}, "guesses": {0: "batch", 2: "guesses"}},
            opset_version=OPSET,
            do_constant_folding=False,
            training=torch.onnx.TrainingMode.PRESERVE,
            dynamo=False,  # With the weights kept apart, the newer exporter's graph runs at a third of the speed.
        )
    describe(path, info)


def describe(path: Path, info: ModelInfo) -> None:
    model = onnx.load_model_from_string(path.read_bytes())
    onnx.helper.set_model_props(model, {METADATA_KEY: info.model_dump_json()})
    path.write_bytes(model.SerializeToString())
