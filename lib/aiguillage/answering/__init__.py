"""The way from a question to an answer, one stage a file. pipeline.py puts them in order."""
