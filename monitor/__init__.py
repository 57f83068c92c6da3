"""A video smoke monitor for the cameras a site already owns."""

import os

# Else onnxruntime reports to its maker from the moment it loads, before its API can say no.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
