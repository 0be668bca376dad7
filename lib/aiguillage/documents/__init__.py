"""What a theme knows: its documents, indexed for search, and its tables."""
