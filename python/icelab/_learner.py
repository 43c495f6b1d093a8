"""A learner's class, as configs know it: a name and keys."""

import inspect
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from inspect import Parameter
from typing import Any, NamedTuple

import numpy as np

from ._registry import CATALOG
from ._settings import toml
from ._views import Mask

FIRST_PARAMETERS = "observation_space, action_space, rng"
# The lab knows these keys by one name.
ALIASES = {"learning_rate": "alpha", "discount": "gamma"}
RESERVED_KEYS = ("kind", "warm_start", "max_memory_mb")


class Step(NamedTuple):
    """What `learn` is given. Bootstrap from `next_observation` unless the step `terminated`."""

    observation: Any
    action: Any
    reward: float
    next_observation: Any
    next_mask: Mask
    terminated: bool
    truncated: bool


class LearnerClass:
    """A class with `act` and `learn`. Its constructor's further parameters are its keys."""

    def __init__(self, given: object) -> None:
        if not isinstance(given, type):
            raise TypeError(
                f"{given!r:.100} is not a learner's class; give the class itself, since icelab "
                'makes one for each run, and its arguments as settings={"learner.alpha": 0.5}'
            )
        self.cls: Any = given
        _check_methods(given)
        self.can_save = callable(getattr(given, "state", None))
        self.has_probabilities = callable(getattr(given, "probabilities", None))
        # It must not take the place of one of the lab's.
        is_taken = _folded(given.__name__) in (
            _folded(each["name"]) for each in CATALOG["learners"]
        )
        self.name = f"my-{given.__name__}" if is_taken else given.__name__
        self._parameters = _parameters_by_key(given)
        self.keys = list(self._parameters)
        self.defaults = "\n".join(self._written_defaults())

    def _written_defaults(self) -> Iterator[str]:
        for key, parameter in self._parameters.items():
            with suppress(TypeError):
                yield f'"{key}" = {toml(f"learner.{key}", parameter.default)}'

    def arguments(self, values_as_toml: str) -> dict[str, Any]:
        values = tomllib.loads(values_as_toml)
        arguments = {}
        for key, parameter in self._parameters.items():
            if key in values:
                arguments[parameter.name] = self._like(parameter.default, values[key], key)
            elif parameter.default is Parameter.empty:
                raise TypeError(
                    f"`{self.cls.__name__}` needs its argument `{parameter.name}`; "
                    f'give it a default, or settings={{"learner.{parameter.name}": ...}}'
                )
        return arguments

    def _like(self, default: object, value: object, key: str) -> object:
        """TOML has no tuples or arrays, and people write 1e4 for a count and 1 for a rate."""
        if isinstance(value, dict) and isinstance(default, int | float):
            raise TypeError(
                f"`learner.{key}` is {value}, but `{self.cls.__name__}` takes a number, and no "
                "schedule; set it to a number"
            )
        if isinstance(value, list | tuple) and isinstance(default, np.ndarray):
            return np.array(value)
        if isinstance(value, list) and isinstance(default, tuple):
            return tuple(value)
        if type(default) is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if type(default) is float and type(value) is int:
            return float(value)
        # Nested tuples and paths, too, come as the class has them.
        with suppress(TypeError):
            if toml(f"learner.{key}", default) == toml(f"learner.{key}", value):
                return default
        return value


def _folded(name: str) -> str:
    return name.lower().replace("-", "_")


def _check_methods(cls: type) -> None:
    needed = {"act": "observation, mask, explore", "learn": "step"}
    if any(callable(getattr(cls, name, None)) for name in ("state", "load_state")):
        needed |= {"state": "", "load_state": "arrays"}
    for name, parameters in needed.items():
        method = getattr(cls, name, None)
        fix = f"write `def {name}({', '.join(filter(None, ['self', parameters]))})`"
        if not callable(method):
            raise TypeError(f"`{cls.__name__}` has no method `{name}`; {fix}")
        if inspect.isfunction(inspect.getattr_static(cls, name)):
            try:
                inspect.signature(method).bind("self", *parameters.split())
            except TypeError:
                raise TypeError(f"`{cls.__name__}.{name}` has other parameters; {fix}") from None


def _parameters_by_key(cls: type) -> dict[str, Parameter]:
    by_key: dict[str, Parameter] = {}
    for parameter in _further_parameters(cls):
        key = ALIASES.get(parameter.name.lower(), parameter.name)
        twin = next(
            (each for known, each in by_key.items() if _folded(known) == _folded(key)), None
        )
        if twin and twin.name == parameter.name:
            continue
        if twin or _folded(key) in RESERVED_KEYS:
            other = f"its `{twin.name}`" if twin else "a key of the lab's own"
            raise TypeError(
                f"in a config, the parameter `{parameter.name}` of `{cls.__name__}` would be "
                f"{other}; rename it"
            )
        by_key[key] = parameter
    return by_key


def _further_parameters(cls: type) -> Iterator[Parameter]:
    """With those of a base class, where `**keys` can pass them on."""
    try:
        inspect.signature(cls).bind_partial(*FIRST_PARAMETERS.split())
    except (TypeError, ValueError):
        raise TypeError(
            f"`{cls.__name__}` does not take the arguments that icelab makes it with; "
            f"write `def __init__(self, {FIRST_PARAMETERS}, ...)`"
        ) from None
    for base in cls.__mro__[:-1]:
        if "__init__" not in vars(base):
            continue
        parameters = list(inspect.signature(vars(base)["__init__"]).parameters.values())
        for place, parameter in enumerate(parameters):
            is_further = parameter.kind == Parameter.POSITIONAL_OR_KEYWORD and place > 3
            if is_further or parameter.kind == Parameter.KEYWORD_ONLY:
                yield parameter
        if parameters[-1].kind != Parameter.VAR_KEYWORD:
            return
