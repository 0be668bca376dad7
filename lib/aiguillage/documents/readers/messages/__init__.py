"""The formats of an e-mail, each read into one `Mail`."""
