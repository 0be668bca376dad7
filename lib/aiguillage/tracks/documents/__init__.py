"""The track that reads passages."""
