"""The track for a question over many documents of one kind. It answers from all those concerned, or not at all."""
