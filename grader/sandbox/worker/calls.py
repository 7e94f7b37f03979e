"""Makes one call to a student's function, and gives its answer as plain data."""

from collections.abc import Callable
from typing import Any

from . import typed
from .oracle import Oracle
from .plain import plain
from .wire import unpack


class Caller:
    """`fetch(count)` gets more examples for the oracle of the call in progress."""

    def __init__(self, fetch: Callable[[int], list[Any]]) -> None:
        self._fetch = fetch
        self._fewest_draws: dict[str, int] = {}

    def answer(self, function: Callable[..., Any], packed: list[Any], queries: Any) -> Any:
        match packed:
            case [("verbatim", arguments, keywords)]:
                return typed.describe(function(*arguments, **keywords))
            case [("oracle",), *others]:
                answer = self._with_oracle(function, others)
            case _:
                answer = function(*map(unpack, packed))
        return plain(_predictions(answer, unpack(queries)) if queries else answer)

    def _with_oracle(self, function: Callable[..., Any], packed: list[Any]) -> Any:
        situation = repr((function, packed))
        oracle = Oracle(self._fetch, self._fewest_draws.get(situation, 0))
        answer = function(oracle, *map(unpack, packed))
        fewest = self._fewest_draws.get(situation, oracle.used)
        self._fewest_draws[situation] = min(fewest, oracle.used)
        return answer


def _predictions(predictor: Any, points: Any) -> Any:
    predict = getattr(predictor, "predict", predictor)
    if not callable(predict):
        raise TypeError(
            "expected a function, or an object with a predict method, "
            f"but got {type(predictor).__name__}"
        )
    return predict(points)
