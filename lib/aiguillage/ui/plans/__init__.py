"""The panels of the Plans page."""
