"""Python's values as the text of specs and configs."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Pathlike: TypeAlias = str | os.PathLike[str]


class Named:
    """What stands for a name or a spec."""

    _name: str
    # Whether it is a search with an evaluation function in Python, which no name stands for.
    _needs_function = False


def toml(key: str, value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if key.endswith("size") and "learner." not in key and isinstance(value, tuple):
        value = "x".join(map(str, value))
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, Mapping):
        # A key with dots names a table within, as it does in a file. A legend's keys are characters.
        quote = _quoted if key.endswith("legend") else _dotted
        pairs = (f"{quote(name)} = {toml(f'{key}.{name}', item)}" for name, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(toml(key, item) for item in value) + "]"
    raise TypeError(f"`{key}` is {value!r}; give a number, a bool, text, a path, a list or a dict")


def _quoted(key: object) -> str:
    return json.dumps(str(key), ensure_ascii=False)


def _dotted(key: object) -> str:
    return ".".join(map(_quoted, str(key).split(".")))


def assignments(settings: Mapping[str, Any]) -> list[str]:
    """None leaves a key at its default."""
    return [f"{key}={toml(key, value)}" for key, value in settings.items() if value is not None]


def changes(settings: Mapping[str, Any]) -> list[str]:
    """A config's tables change key by key, so that a preset keeps the keys that are not named."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        is_table = isinstance(value, Mapping) and "." not in name
        flat |= (
            {f"{name}.{key}": item for key, item in value.items()} if is_table else {name: value}
        )
    return assignments(flat)


def name_of(thing: object, what: str) -> str:
    """A spec as it is, and a path in a form that no built-in name can win over."""
    if isinstance(thing, str):
        return thing
    if isinstance(thing, Named):
        if thing._needs_function:
            raise TypeError(
                f"{thing!r} calls Python, so it cannot be {what} here; "
                "give it to evaluate or compare, or call its `act` in a loop of your own"
            )
        return thing._name
    if isinstance(thing, os.PathLike):
        given = Path(os.fsdecode(thing))
        # Results go by this name, so it is kept short.
        path = str(given.relative_to(Path.cwd()) if given.is_relative_to(Path.cwd()) else given)
        return path if os.path.dirname(path) else os.path.join(os.curdir, path)
    raise TypeError(f"{thing!r} is not {what}; give a name or a path")


def spec(env: Pathlike, options: Mapping[str, Any]) -> str:
    name, added = name_of(env, "an environment"), assignments(options)
    return name + ("," if ":" in name else ":") + ",".join(added) if added else name


def count(name: str, value: Any) -> int:  # noqa: ANN401
    """A count as people write it: 1000 or 1e3."""
    try:
        whole = int(value) if isinstance(value, float) and value.is_integer() else value
        whole = operator.index(whole)
    except TypeError:
        raise TypeError(f"`{name}` is {value!r}; give a whole number") from None
    if not 0 <= whole < 2**63:
        raise ValueError(f"`{name}` is {whole}, which is negative or too large")
    return int(whole)


def listed(things: Sequence[Any] | Pathlike) -> list[Any]:
    return [things] if isinstance(things, str | os.PathLike) else list(things)
