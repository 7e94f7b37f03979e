"""The adversary's worlds for a learner on rows of bits."""

from typing import Any

from grader import Array, Task

WIDEST = 70


def variables(X: Array, target: Any) -> dict[str, float]:
    return {"n": X.shape[1]}


def add_adversary(task: Task) -> None:
    task.adversary(
        f"A world has any target and any distribution, on up to {WIDEST} variables. The sample "
        "size is the theorem's for that many.",
        legal=lambda X, target: X.shape[1] <= WIDEST,
        sizes=variables,
        cases=48,
    )
