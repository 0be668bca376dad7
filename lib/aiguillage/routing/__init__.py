"""Choosing the cheapest track that can answer a question."""
