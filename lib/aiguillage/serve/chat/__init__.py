"""The colleagues' chat: plain pages, so that every address and file is checked against who asks for it."""
