"""Loading, validating and building assignments."""
