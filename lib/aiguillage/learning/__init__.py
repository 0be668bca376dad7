"""Making the assistant cheaper with use: a plan from a run, which runs to learn from, and route corrections."""
