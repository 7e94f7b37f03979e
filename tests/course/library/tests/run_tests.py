import unittest

from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner

if __name__ == "__main__":
    JSONTestRunner(visibility="after_published").run(unittest.defaultTestLoader.discover("."))
