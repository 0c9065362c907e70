"""Results that are kept for as long as the object that they describe."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class FrozenMapping(dict[str, Any]):
    """A hashable mapping, which can be part of a cache's key. It is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def cache_last(function: Function) -> Function:
    """Keep the latest result on the first argument, until the other arguments differ."""
    slot = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def wrapper(owner: Any, *arguments: Any) -> Any:
        kept = vars(owner).get(slot)
        if kept is None or kept[0] != arguments:
            kept = vars(owner)[slot] = arguments, function(owner, *arguments)
        return kept[1]

    return cast(Function, wrapper)
