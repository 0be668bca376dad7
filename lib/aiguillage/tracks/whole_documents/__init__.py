"""The track that sums a document up, or tells what changed between two."""
