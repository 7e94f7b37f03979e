"""Problems, checks, shrinking and the result record."""
