"""What a table's owner says it means, under `tables:` in tables.yaml."""
