import numpy as np

from grader import Callback, Oracle, Problem, Wrong, answers

problem = Problem("Queries")


def arguments(target):
    def member(x):
        return target @ x % 2

    def examples(start, stop):
        return target[None].repeat(stop - start, 0) * 0, target[:1].repeat(stop - start) * 0

    return len(target), Callback(member, cap=len(target)), iter(range(3)), Oracle(examples, 5)


def verify(bits, n, member, stream, oracle):
    if any(member.function(row) != bit for row, bit in zip(np.eye(n), bits, strict=True)):
        raise Wrong("That is another parity.")
    if list(stream):
        raise Wrong("The stream was not read to its end.")


@problem.function(
    read=lambda answer, n, *others: answers.integers(answer, 0, 1, n),
    verify=verify,
    arguments=arguments,
    axes=("bits",),
)
def learn(n, member, stream, oracle):
    """Return the parity's bits, from at most n queries, and read all of the stream."""


@learn.cases(10)
def parities(rng, s):
    """Twelve bits."""
    return (rng.bits(12),)
