"""The panels of the Documents page."""
