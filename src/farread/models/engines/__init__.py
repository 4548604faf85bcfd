"""What runs an ONNX model. `choice` picks the fastest that this machine has."""
