"""A run: its events, what it carries while under way, the store, and the copy sent to Phoenix."""
