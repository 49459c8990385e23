"""The embedder, the reranker and the chat model, and how their files are obtained."""

import os

# ONNX Runtime reports to its maker unless this is set before it loads, whoever imports it first.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
