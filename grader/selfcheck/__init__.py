"""The self-check from pytest and from a notebook."""
