"""An encoder as the role model's scorer: PyTorch trains it, and ONNX Runtime labels with it."""
