"""Tools for those who write assignments."""
