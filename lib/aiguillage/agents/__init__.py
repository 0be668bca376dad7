"""The model at work: three loops on LlamaIndex, answers from passages, and the answer check."""
