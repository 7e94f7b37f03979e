"""What runs in the student's process. It imports nothing from the rest of `grader`."""
