"""Writes a network as one ONNX file that describes itself."""

import copy
import logging
import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from seamwatch.letterbox import SIDE_STEP
from seamwatch.model_info import METADATA_KEY, ModelInfo
from seamwatch_training.networks.detector import Detector

OPSET = 18
IR_VERSION = 10


class Deployed(nn.Module):
    """A network with the output that `best_boxes` reads."""

    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> Tensor:
        boxes, logits, _ = self.network(pictures)
        near, far = boxes[..., :2], boxes[..., 2:]
        return torch.cat([(near + far) / 2, far - near, logits.sigmoid()], dim=2).transpose(1, 2)


def export(network: Detector, info: ModelInfo, path: Path) -> None:
    width, height = info.input_size
    example = torch.zeros(2, height, width, 3, dtype=torch.uint8)
    sides = [SIDE_STEP * torch.export.Dim(name, max=256) for name in ("rows", "columns")]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Deployed(copy.deepcopy(network).cpu()).eval(),
            (example,),
            input_names=["pictures"],
            output_names=["guesses"],
            dynamic_shapes=({0: torch.export.Dim("batch"), 1: sides[0], 2: sides[1]},),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's source file, which would publish the paths of the machine that trained it.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input, *model.graph.output):
        part.ClearField("metadata_props")
    model.ir_version = IR_VERSION
    model.metadata_props.add(key=METADATA_KEY, value=info.model_dump_json())
    path.write_bytes(model.SerializeToString())
