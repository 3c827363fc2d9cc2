"""Getting, checking and preparing the downloaded networks."""

import os

# ONNX Runtime reports its use to Microsoft unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
