"""The track that gives what an owner approved, to a question that asks the same."""
