"""Tools, where they come from, and the one gate that every call goes through."""
