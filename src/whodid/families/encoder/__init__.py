"""The model family built on a neural encoder.

PyTorch trains it, and ONNX Runtime labels with it.
"""
