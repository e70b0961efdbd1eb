"""Exported bundles on ONNX Runtime, and the default model."""
