"""Words, numbers, dates and stems in French and English."""
