import itertools

import numpy as np

LIMIT = 3


class Empty(IndexError):
    def __init__(self, size):
        super().__init__("there is nothing to pop")
        self.size = size


class Stack:
    label = "stack"

    def __init__(self, items=()):
        self.items = list(items)

    def push(self, item):
        if len(self.items) == LIMIT:
            raise OverflowError
        self.items.append(item)
        return self

    def pop(self):
        if not self.items:
            raise Empty(0)
        return self.items.pop()

    def map(self, function):
        return [function(each) for each in self.items]

    def __len__(self):
        return len(self.items)

    def __iter__(self):
        return iter(self.items)

    def __add__(self, other):
        return Stack(self.items + other.items)

    def __eq__(self, other):
        return self.items == other.items

    def __str__(self):
        return f"{self.label} {self.items}"


def naturals():
    return itertools.count()


def invert(matrix):
    return np.linalg.inv(matrix)


def total(numbers):
    return sum(numbers)


def tidy(numbers):
    numbers.sort()
    print("tidied")


def add_up(path):
    with open(path) as file:
        return sum(map(int, file))
