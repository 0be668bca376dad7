"""The table track: the model picks a table and writes queries in the question's words, and code grounds them."""
