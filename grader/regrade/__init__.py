"""A whole class: exports in, stored results, gradebooks out."""
