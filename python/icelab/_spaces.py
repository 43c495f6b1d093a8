"""Gymnasium's spaces as plain data, and their members as rows of numbers."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from gymnasium.spaces import Space
from numpy.typing import NDArray

_ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)
_MOST_CATEGORIES = 2**31 - 1

# The least and the most that each number can be.
Bounds: TypeAlias = list[list[float]]
# A space as the lab has it: its shape, its bounds, and whether its numbers are real.
Form: TypeAlias = tuple[list[int], Bounds, bool]


def describe(space: Space[Any]) -> list[Any]:
    """As JSON can hold it."""
    if isinstance(space, spaces.Discrete):
        return ["Discrete", int(space.n), int(space.start)]
    if isinstance(space, spaces.MultiDiscrete):
        return ["MultiDiscrete", space.nvec.tolist(), space.start.tolist(), str(space.dtype)]
    if isinstance(space, spaces.MultiBinary):
        return ["MultiBinary", np.asarray(space.n).tolist()]
    if isinstance(space, spaces.Box):
        return ["Box", _bound(space.low), _bound(space.high), space.shape, str(space.dtype)]
    if isinstance(space, spaces.Tuple):
        return ["Tuple", [describe(part) for part in space.spaces]]
    if isinstance(space, spaces.Dict):
        return ["Dict", [[name, describe(part)] for name, part in space.spaces.items()]]
    raise TypeError(
        f"icelab cannot hold observations of {space} as numbers; wrap the environment so that they "
        "are Discrete, MultiDiscrete, MultiBinary or Box, or a Tuple or Dict of those"
    )


def _bound(bounds: NDArray[Any]) -> object:
    distinct = np.unique(bounds)
    return distinct.item() if distinct.size == 1 else bounds.tolist()


def described(description: list[Any]) -> Space[Any]:
    match description:
        case ["Discrete", n, start]:
            return spaces.Discrete(n, start=start)
        case ["MultiDiscrete", counts, start, dtype]:
            return spaces.MultiDiscrete(counts, dtype, start=start)
        case ["MultiBinary", n]:
            return spaces.MultiBinary(n)
        case ["Box", low, high, shape, dtype]:
            return spaces.Box(np.full(shape, low, dtype), np.full(shape, high, dtype), dtype=dtype)
        case ["Tuple", parts]:
            return spaces.Tuple([described(part) for part in parts])
        case ["Dict", parts]:
            return spaces.Dict([(name, described(part)) for name, part in parts])
    raise ValueError(f"{description!r:.60} is no space")


def _leaves(space: Space[Any]) -> Iterator[Space[Any]]:
    if isinstance(space, spaces.Tuple):
        for part in space.spaces:
            yield from _leaves(part)
    elif isinstance(space, spaces.Dict):
        for part in space.spaces.values():
            yield from _leaves(part)
    else:
        yield space


def bounds(space: Space[Any]) -> Bounds:
    """Those of the numbers that `flatten` gives. Where they are categories, the least is 0."""
    pairs = _ranges(space)
    return [[0.0, most] for _, most in pairs] if is_categorical(space) else pairs


def _ranges(space: Space[Any]) -> Bounds:
    pairs: Bounds = []
    for leaf in _leaves(space):
        if isinstance(leaf, spaces.Box):
            # Many write the largest float where they mean no bound.
            largest = np.finfo(np.float32).max
            low, high = leaf.low.astype(np.float64), leaf.high.astype(np.float64)
            low = np.where(leaf.bounded_below & (low > -largest), low, -np.inf)
            high = np.where(leaf.bounded_above & (high < largest), high, np.inf)
        elif isinstance(leaf, spaces.Discrete | spaces.MultiDiscrete):
            low = np.asarray(leaf.start, np.float64)
            high = low + (leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec) - 1
        else:
            low, high = np.zeros(leaf.shape or ()), np.ones(leaf.shape or ())
        pairs += np.column_stack([np.ravel(low), np.ravel(high)]).tolist()
    return pairs


def is_categorical(space: Space[Any]) -> bool:
    """Whether each number names one of some things, counted from 0 or later."""
    has_box = any(isinstance(leaf, spaces.Box) for leaf in _leaves(space))
    return not has_box and all(low >= 0 and high < _MOST_CATEGORIES for low, high in _ranges(space))


def is_discrete(space: Space[Any]) -> bool:
    return all(np.dtype(leaf.dtype).kind in "iub" for leaf in _leaves(space))


def flatten(space: Space[Any], member: Any) -> list[float]:  # noqa: ANN401
    """Raises TypeError, ValueError or LookupError for what has another form. Bounds are not checked."""
    if isinstance(space, spaces.Discrete):
        if not float(member).is_integer() or isinstance(member, str):
            raise ValueError
        return [float(member)]
    if isinstance(space, spaces.Tuple):
        pairs = zip(space.spaces, member, strict=True)
        return [number for part, item in pairs for number in flatten(part, item)]
    if isinstance(space, spaces.Dict):
        parts = space.spaces.items()
        return [number for name, part in parts for number in flatten(part, member[name])]
    array = np.asarray(member)
    if array.shape != space.shape or array.dtype.kind not in "iubf":
        raise ValueError
    # Casting back to the space's type would hide a fraction.
    if array.dtype.kind == "f" and is_discrete(space) and (array % 1 != 0).any():
        raise ValueError
    numbers: list[float] = array.astype(np.float64).ravel().tolist()
    return numbers


def unflatten(space: Space[Any], numbers: NDArray[np.float64]) -> object:
    return _take(space, numbers, 0)[0]


def _take(space: Any, numbers: NDArray[np.float64], start: int) -> tuple[object, int]:  # noqa: ANN401
    """The member whose numbers begin at `start`, and where they end."""
    if isinstance(space, spaces.Discrete):
        return int(numbers[start]), start + 1
    if isinstance(space, _ARRAYS):
        end = start + math.prod(space.shape)
        return numbers[start:end].astype(space.dtype).reshape(space.shape), end
    is_dict = isinstance(space, spaces.Dict)
    items = []
    for part in space.spaces.values() if is_dict else space.spaces:
        item, start = _take(part, numbers, start)
        items.append(item)
    return dict(zip(space.spaces, items, strict=True)) if is_dict else tuple(items), start


def of_the_lab(form: Form) -> Space[Any]:
    """The observation space of one of the lab's own environments."""
    shape, pairs, is_real = form
    low, high = np.array(pairs, np.float64).reshape(-1, 2).T
    if is_real:
        return spaces.Box(low.astype(np.float32), high.astype(np.float32))
    highest = np.minimum(high, _MOST_CATEGORIES).astype(np.int32).reshape(shape)
    if highest.ndim == 0:
        return spaces.Discrete(int(highest) + 1)
    if highest.ndim == 1:
        return spaces.MultiDiscrete(highest + 1, dtype=np.int32)
    return spaces.Box(0, highest, dtype=np.int32)
