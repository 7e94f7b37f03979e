"""What the adversary's worlds on the real line have in common."""

from typing import Any

import numpy as np

from grader import Array, Mark, Picture


def picture(ones: Any, weights: Array, x: Array, y: Array) -> Picture:
    """The weighted points, over the (low, high) stretches where the answer says 1."""
    height = [0.0, 1.15 * float(weights.max())]
    marks = [
        Mark("area" if low < high else "line", "your answer says 1", [low, high], height)
        for low, high in np.reshape(ones, (-1, 2)).tolist()
        if low <= high and low < np.inf
    ]
    marks += [
        Mark("points", f"label {label}", x[y == label].tolist(), weights[y == label].tolist())
        for label in (1, 0)
        if label in y
    ]
    return Picture("The distribution, and your answer", "x", "weight", marks)


def threshold_picture(theta: float, weights: Array, x: Array, y: Array) -> Picture:
    return picture([theta, np.inf], weights, x, y)
