"""Everything that needs pixels: decoding, batched inference and appearance vectors."""

import os

# ONNX Runtime sends telemetry unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
