"""Running networks in ONNX Runtime."""

from pathlib import Path

import onnxruntime
from onnxruntime import InferenceSession

onnxruntime.disable_telemetry_events()


def open_network(source: Path | bytes) -> InferenceSession:
    """A session on one thread: a scan gives each core a process of its own, which scales better."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3  # errors only
    return InferenceSession(source, options, providers=["CPUExecutionProvider"])
