"""The kinds of check. Each is one type, with the methods of `Check`."""
