"""The student's process, its limits and the wire to it."""
