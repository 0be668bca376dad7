"""The panels of the Tools page."""
