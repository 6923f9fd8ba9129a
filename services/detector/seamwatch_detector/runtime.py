"""Opens ONNX Runtime sessions on the device that was asked for, and on no other."""

import ctypes
import sys
from dataclasses import dataclass
from typing import Any

import onnxruntime

from seamwatch.errors import SeamwatchError
from seamwatch.hardware import Device, usable_cores
from seamwatch.site import Site

TENSORRT, CUDA, CPU = "TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider"
MOST_DEFAULT_THREADS = 4
"""The networks are too small to keep more busy."""
FATAL_ONLY = 4


@dataclass(frozen=True)
class Runtime:
    device: Device = "auto"
    threads: int | None = None
    batch_size: int = 8
    half_precision: bool = True
    tensorrt: bool = True


def open_on_cpu(graph: bytes, threads: int | None, **options: Any) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(graph, _options(threads, **options), providers=[CPU])


def gpu_providers(runtime: Runtime, *, tensorrt_half: bool = False) -> list[Any]:
    """Return none where the CPU is to be used."""
    require_device(runtime.device)
    if runtime.device == "cpu" or not _has_gpu():
        return []
    onnxruntime.preload_dlls()
    providers: list[Any] = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC"}), CPU]
    if (
        runtime.tensorrt
        and TENSORRT in onnxruntime.get_available_providers()
        and _library("libnvinfer.so.10", "nvinfer_10.dll")
    ):
        providers.insert(0, (TENSORRT, {"trt_fp16_enable": tensorrt_half}))
    return providers


def open_on_gpu(graph: bytes, providers: list[Any], runtime: Runtime) -> onnxruntime.InferenceSession | None:
    # Where CUDA cannot start, ONNX Runtime gives a CPU session without a word.
    session = onnxruntime.InferenceSession(graph, _options(runtime.threads), providers=providers)
    if CUDA in session.get_providers():
        session.disable_fallback()
        return session
    if runtime.device == "cuda":
        raise SeamwatchError("device is cuda, but CUDA 13 and cuDNN 9 did not load: install the `cuda` extra")
    return None


def require_devices(site: Site) -> None:
    require_device(site.device)
    if site.decoder == "nvdec" and not _library("libnvcuvid.so.1", "nvcuvid.dll"):
        raise SeamwatchError("decoder is nvdec, but NVIDIA's driver has no video decoder here")


def require_device(device: Device) -> None:
    if device == "cuda" and not _has_gpu():
        raise SeamwatchError("device is cuda, but no NVIDIA GPU with a working driver was found")


def _options(threads: int | None, **settings: Any) -> onnxruntime.SessionOptions:
    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL_ONLY
    # By default, half the cores are left to decoding.
    options.intra_op_num_threads = threads or max(1, min(MOST_DEFAULT_THREADS, usable_cores() // 2))
    # A spinning thread takes the core that a decoder needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    for name, value in settings.items():
        setattr(options, name, value)
    return options


def _has_gpu() -> bool:
    """Ask the driver, since loading the CUDA libraries to find out would take hundreds of megabytes."""
    driver = _library("libcuda.so.1", "nvcuda.dll")
    return driver is not None and driver.cuInit(0) == 0 and CUDA in onnxruntime.get_available_providers()


def _library(name: str, on_windows: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(on_windows if sys.platform == "win32" else name)
    except OSError:
        return None
