"""What students are given: the handout, the starters and their own build of pacgrade."""
