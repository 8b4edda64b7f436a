"""From a trained PyTorch network to ONNX graphs with int8 weights."""
