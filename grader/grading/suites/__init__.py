"""Runs gradescope-utils suites against code that stays in the sandbox."""
