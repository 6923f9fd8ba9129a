"""Turns a Seamwatch model's backbone and neck to 16-bit floats."""

import tempfile
import warnings
from pathlib import Path

import onnxruntime

from seamwatch.errors import SeamwatchError
from seamwatch_detector.runtime import open_on_cpu

HALVED = ("/network/backbone", "/network/neck")
"""The head keeps full precision: half cannot tell one pixel from the next in a large picture."""


def to_half_precision(graph: bytes) -> bytes:
    try:
        import onnx
        from onnxruntime.transformers.float16 import convert_float_to_float16
        from onnxruntime.transformers.onnx_model import OnnxModel
    except ModuleNotFoundError:
        raise SeamwatchError(
            "half precision needs the `cuda` extra: install it, or set `half_precision: false`"
        ) from None
    with tempfile.TemporaryDirectory() as folder:
        # Batch norms are folded in first, since their variances are past half's range.
        folded, basic = Path(folder) / "folded.onnx", onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        open_on_cpu(graph, 1, graph_optimization_level=basic, optimized_model_filepath=str(folded))
        model = onnx.load(folded)
    kept = [node.name for node in model.graph.node if not node.name.startswith(HALVED)]
    with warnings.catch_warnings(action="ignore"):
        half = OnnxModel(
            convert_float_to_float16(model, max_finite_val=65504, keep_io_types=True, node_block_list=kept)
        )
    half.remove_cascaded_cast_nodes()
    half.topological_sort()
    return half.model.SerializeToString()
