"""Opens ONNX Runtime sessions on the device that was asked for, and on no other."""

import ctypes
import os
import sys

import onnxruntime

from seamwatch.errors import SeamwatchError
from seamwatch.site import Device

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
MOST_DEFAULT_THREADS = 4
"""The networks are too small to keep more busy."""
FATAL_ONLY = 4


def open_session(graph: bytes, device: Device, threads: int | None) -> onnxruntime.InferenceSession:
    onnxruntime.set_default_logger_severity(FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL_ONLY
    options.intra_op_num_threads = threads or _default_threads()
    # A spinning thread takes the core that a decoder needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    on_cpu = onnxruntime.InferenceSession(graph, options, providers=[CPU])
    if device == "cpu":
        return on_cpu
    require_device(device)
    if _has_gpu():
        onnxruntime.preload_dlls()
        # Where CUDA cannot start, ONNX Runtime gives a CPU session without a word.
        session = onnxruntime.InferenceSession(graph, options, providers=[CUDA, CPU])
        if CUDA in session.get_providers():
            session.disable_fallback()
            return session
    if device == "cuda":
        raise SeamwatchError("device is cuda, but CUDA 13 and cuDNN 9 did not load: install the `cuda` extra")
    return on_cpu


def require_device(device: Device) -> None:
    if device == "cuda" and not _has_gpu():
        raise SeamwatchError("device is cuda, but no NVIDIA GPU with a working driver was found")


def _has_gpu() -> bool:
    """Ask the driver, since loading the CUDA libraries to find out would take hundreds of megabytes."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return driver.cuInit(0) == 0 and CUDA in onnxruntime.get_available_providers()


def _default_threads() -> int:
    """Leave half the cores to decoding."""
    return max(1, min(MOST_DEFAULT_THREADS, usable_cores() // 2))


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
