"""Archives to ONNX bundles."""
