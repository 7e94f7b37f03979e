"""Distributions, exact errors and sample-size bounds: pure NumPy, no I/O."""
