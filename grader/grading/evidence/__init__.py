"""From a failure to feedback: shrinking, examples and hints."""
