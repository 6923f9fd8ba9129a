"""Finds, checks and keeps the models that a site names."""

import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device
from seamwatch.model_info import METADATA_KEY
from seamwatch.settings import CameraSettings
from seamwatch.site import Site
from seamwatch.variables import resolve_path
from seamwatch_detector.engines import open_engine
from seamwatch_detector.model import Model, SeamwatchModel, UltralyticsModel
from seamwatch_detector.runtime import Runtime

BUNDLED = Path(__file__).parent / "models"
MAX_MODEL_BYTES = 2**31


def require_classes(needed: Mapping[str, Sequence[str]], found: Sequence[str], finder: str) -> None:
    """A setting on a class that is never found would stay silent for ever."""
    for setting, labels in needed.items():
        if lacking := [label for label in labels if label not in found]:
            raise SeamwatchError(f"`{setting}` needs the class {lacking[0]!r}, but {finder} finds {', '.join(found)}")


class ModelStore:
    """Cameras that name the same model share one session."""

    def __init__(self, folder: Path, device: Device, threads: int | None = None, **tuning: Any) -> None:
        self._folder, self._runtime = folder, Runtime(device, threads, **tuning)
        self._models: dict[str, Model] = {}
        self._lock = threading.Lock()

    @classmethod
    def of(cls, site: Site, folder: Path | None = None) -> "ModelStore":
        tuning = {"batch_size": site.batch_size, "half_precision": site.half_precision, "tensorrt": site.tensorrt}
        return cls(folder or site.folder, site.device, site.threads, **tuning)

    def for_settings(self, settings_json: str) -> Model:
        settings = CameraSettings.from_stamp(settings_json)
        model = self.get(settings.model_name)
        require_classes(settings.labels_needed(), model.labels, f"model {settings.model_name}")
        return model

    def get(self, name: str) -> Model:
        with self._lock:
            if name not in self._models:
                self._models[name] = self._load(self.find(name))
            return self._models[name]

    def find(self, name: str) -> Path:
        bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.onnx"))}
        path = bundled.get(name) or resolve_path(self._folder, name)
        if not path.is_file():
            raise SeamwatchError(f"model {path}: no such file, and no bundled model ({', '.join(bundled)})")
        if path.suffix in (".pt", ".pth"):
            raise SeamwatchError(f"model {path} is a PyTorch file: export it to ONNX")
        if path.stat().st_size >= MAX_MODEL_BYTES:
            raise SeamwatchError(f"model {path} is over ONNX's limit of 2 GB")
        return path

    def _load(self, path: Path) -> Model:
        try:
            graph = path.read_bytes()
            engine = open_engine(graph, self._runtime)
        except SeamwatchError:
            raise
        except OSError as error:
            raise SeamwatchError(f"model {path}: {error.strerror}") from None
        except Exception:  # ONNX Runtime's errors share no other base.
            raise SeamwatchError(f"model {path} is not an ONNX model that can run here, or is cut off") from None
        metadata = engine.session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata and metadata.get("task") not in ("detect", "segment"):
            raise SeamwatchError(f"model {path} is not a detector from `seamwatch train` or from Ultralytics' export")
        try:
            model = (SeamwatchModel if METADATA_KEY in metadata else UltralyticsModel)(engine, graph)
            width, height = model.letterbox((1280, 720)).padded
            _, rows, _ = model.infer(np.zeros((1, height, width, 3), np.uint8)).shape
        except ValidationError:
            raise SeamwatchError(f"model {path} has metadata that is damaged or needs a later Seamwatch") from None
        except Exception:
            rows = 0
        if not rows or rows != 4 + len(model.labels):
            raise SeamwatchError(f"model {path} does not take the pictures or give the boxes that its metadata says")
        return model
