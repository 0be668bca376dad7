"""Cases, scoring, comparison of strategies, and prompt tuning."""
