"""Results that are kept for as long as the object that they describe."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
Value = TypeVar("Value")


class FrozenMapping(dict[str, Any]):
    """A hashable mapping, which can be part of a cache's key. It is never changed."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))


def cache_last(function: Function) -> Function:
    """Cache a function's latest result on its first argument, keyed by the other arguments."""
    slot = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def wrapper(owner: Any, *arguments: Any) -> Any:
        return cached_on(owner, slot, arguments, lambda: function(owner, *arguments))

    return cast(Function, wrapper)


def cached_on(owner: object, slot: str, key: Hashable, compute: Callable[[], Value]) -> Value:
    """Keep the result of `compute` in a named slot of `owner`, until the key differs."""
    name = f"cached {slot}"  # with a space, it cannot hide one of the owner's own attributes
    kept = getattr(owner, name, None)
    if kept is None or kept[0] != key:
        kept = key, compute()
        object.__setattr__(owner, name, kept)  # the owner may be a frozen dataclass
    return cast(Value, kept[1])
