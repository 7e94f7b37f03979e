"""Course policy: late penalties, rate limits, overrides, and the final grade."""
