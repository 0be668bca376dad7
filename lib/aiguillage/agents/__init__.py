"""The model at work: three loops on LlamaIndex, and the reading of passages."""
