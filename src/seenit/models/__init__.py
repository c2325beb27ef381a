"""ONNX files and their runtime."""
