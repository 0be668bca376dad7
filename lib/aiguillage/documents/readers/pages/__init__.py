"""Pages that say only where each word is drawn, in a PDF or a picture, and how a reader would take them."""
