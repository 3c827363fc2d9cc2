"""Running networks in ONNX Runtime."""

import os
from pathlib import Path

import onnxruntime
from onnxruntime import InferenceSession
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument, InvalidGraph, InvalidProtobuf

from photo_tagger.errors import DamagedModel

onnxruntime.disable_telemetry_events()

CPU = "CPUExecutionProvider"
ACCELERATORS: dict[str, dict[str, str]] = {  # in order of preference, with their options
    "CUDAExecutionProvider": {"cudnn_conv_algo_search": "HEURISTIC"},  # else each new picture size is tuned
    "MIGraphXExecutionProvider": {},
    "DmlExecutionProvider": {},
    "CoreMLExecutionProvider": {"ModelFormat": "MLProgram"},
}


def open_network(source: Path | bytes) -> InferenceSession:
    """A network's float twin on an accelerator, where there are both; otherwise the network on one core."""
    twin = float_twin(source) if isinstance(source, Path) else None
    if twin and twin.is_file() and (session := open_accelerated(twin)):
        return session
    try:
        return _session(source, {})
    except (Fail, InvalidArgument, InvalidGraph, InvalidProtobuf) as error:
        if isinstance(source, Path):
            raise DamagedModel(source) from error
        raise


def open_accelerated(source: Path | bytes) -> InferenceSession | None:
    """None unless an accelerator takes the network: one may be installed without its device or drivers."""
    for provider in accelerators():
        try:
            session = _session(source, {provider: ACCELERATORS[provider]})
        except Exception:  # each provider fails in its own way
            continue
        if provider in session.get_providers():
            return session
    return None


def accelerators() -> list[str]:
    if os.environ.get("PHOTO_TAGGER_CPU_ONLY") == "1":
        return []
    return [provider for provider in ACCELERATORS if provider in onnxruntime.get_available_providers()]


def float_twin(path: Path) -> Path:
    """Where an 8-bit network's float form is kept. Accelerators hand the 8-bit operators back to the CPU."""
    return path.with_suffix(".float.onnx")


def quick_twin(path: Path) -> Path:
    """Where a network's pruned form is kept."""
    return path.with_suffix(".quick.onnx")


def _session(source: Path | bytes, providers: dict[str, dict[str, str]]) -> InferenceSession:
    """On one thread: a scan gives each core a process of its own, which scales better."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it plans and keeps memory for each size of picture
    options.log_severity_level = 3  # errors only
    return InferenceSession(
        source,
        options,
        providers=[*providers.items(), CPU],
        enable_fallback=False,
        disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two operators that it replaces
    )
