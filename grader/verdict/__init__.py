"""The sequential test and its error rates: pure."""
