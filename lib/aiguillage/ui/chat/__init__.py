"""The panels of the chat page."""
