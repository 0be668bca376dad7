"""The panels of the Traces page."""
