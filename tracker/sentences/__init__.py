"""Meaning as vectors, from a sentence model or from a record. `embedder` and `vectors` work without the extra."""

import os

# ONNX Runtime reports its use to Microsoft, unless it finds this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
