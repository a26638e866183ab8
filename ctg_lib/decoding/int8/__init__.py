"""The fast CPU path: a model is converted once to an int8 graph, which ONNX Runtime then runs."""
