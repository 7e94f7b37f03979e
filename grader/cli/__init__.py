"""The `pacgrade` command."""
