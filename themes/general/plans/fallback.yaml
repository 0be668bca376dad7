# Where the router sends what it is unsure of.
description: Any other question, answered by the agent with every tool.
kind: react
