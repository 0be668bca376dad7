"""Three loops on LlamaIndex, and the assistant that starts them."""
