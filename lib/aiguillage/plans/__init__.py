"""Plans are data: what to do for a kind of question, and in which format to answer."""
