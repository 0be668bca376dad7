"""Questions that join tools, documents and rows: the model writes a few lines, and code works them out."""
