"""The built-in engine: a chat model on OpenVINO GenAI, in one process that all of a user's programs share."""
