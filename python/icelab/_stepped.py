"""A Gymnasium environment that the lab resets and steps, since it has no table."""

import json
import random
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete
from gymnasium.wrappers import TimeLimit

from . import _spaces, _wrapped
from ._foreign import MAX_STEPS
from ._settings import spec
from ._views import SpaceView, checked_mask

# The `env.kind` of its runs.
KIND = "gymnasium"
ROLLOUT_STEPS = 200
GIVE_IT_AGAIN = "give it again: icelab.load(run, env=...)"

AnyEnv: TypeAlias = gymnasium.Env[Any, Any]
# What a run's config says of an environment, beside its kind and its step limit.
Identity: TypeAlias = dict[str, str]
# An observation as numbers, and the legal actions.
Seen: TypeAlias = tuple[list[float], list[int]]


class Stepped:
    """A Gymnasium environment, its id or its spec, to be stepped even if it has a table `P`.

    icelab steps copies of the environment as it is now, wrappers and all.
    """

    def __init__(self, env: AnyEnv | str | EnvSpec) -> None:
        uncopied: list[str] = []
        self._make: Callable[[], AnyEnv]
        if isinstance(env, str | EnvSpec):
            self._make = partial(gymnasium.make, env, disable_env_checker=True)
        elif isinstance(env, gymnasium.Env):
            self._make = partial(_wrapped.twin, _wrapped.twin(env, uncopied))
        else:
            raise TypeError(f"{env!r:.100} is not a Gymnasium environment, an id or a spec")
        sample = self._make()
        made_by = sample.unwrapped.spec
        self._name = made_by.id if made_by else type(sample.unwrapped).__name__
        self._max_steps = _wrapped.time_limit(sample) or getattr(made_by, "max_episode_steps", None)
        self._view = _view_of(sample, self._name)
        self._notes = [
            f"icelab steps copies of {self._name}, in which `{name}` is None, since it cannot be "
            "copied; if that matters, register the environment and give its id"
            for name in uncopied
        ]
        self._identity = self._identify(_without_time_limit(sample))
        sample.close()

    def __repr__(self) -> str:
        return f"Stepped({self._name!r})"

    def _identify(self, env: AnyEnv) -> Identity:
        view = self._view
        both = [_spaces.describe(view.observation_space), _spaces.describe(view.action_space)]
        identity = {
            "id": self._name,
            "kwargs": _kwargs(env.unwrapped.spec),
            "wrappers": " ".join(_wrapper_names(env)),
            "spaces": json.dumps(both, separators=(",", ":")),
        }
        with _wrapped.in_private():
            first = _rollout(Loan(env, view, []))
            is_repeatable = first == _rollout(Loan(env, view, []))
        if is_repeatable:
            identity["rollout"] = f"#{first:08x}"
        else:
            self._notes.append(
                f"{self._name} gives other episodes for the same seed and actions, so its runs do "
                "not repeat, and agents do not meet the same episodes. Call "
                "`super().reset(seed=seed)`, draw from `self.np_random`, and keep nothing from one "
                "episode to the next"
            )
        return {key: text for key, text in identity.items() if text}

    def _are_copies_independent(self) -> bool:
        """Whether stepping one leaves another's episode as it was, as far as can be seen."""
        copies = [_without_time_limit(self._make()) for _ in range(2)]
        if copies[0].unwrapped is copies[1].unwrapped:
            return False
        try:
            if "rollout" not in self._identity:
                return True
            one, other = (Loan(env, self._view, []) for env in copies)
            with _wrapped.in_private():
                in_turn = list(zip(_checksums(one, 0), _checksums(other, 1), strict=True))
            return f"#{in_turn[-1][0]:08x}" == self._identity["rollout"]
        finally:
            for env in copies:
                env.close()

    def _spec(self) -> str:
        return spec(KIND, {**self._identity, "max_steps": self._max_steps})


def _view_of(env: AnyEnv, name: str) -> SpaceView:
    for needed in ("observation_space", "action_space"):
        if not isinstance(getattr(env, needed, None), gymnasium.Space):
            raise TypeError(f"{name} has no `{needed}`; set it to one of gymnasium.spaces")
    if not isinstance(env.action_space, Discrete):
        raise TypeError(
            f"the actions of {name} are {env.action_space}, and icelab needs Discrete ones; "
            "wrap it, as gymnasium.wrappers.DiscretizeAction does"
        )
    return SpaceView(env.observation_space, env.action_space)


def _kwargs(made_by: EnvSpec | None) -> str:
    kwargs = {**made_by.kwargs} if made_by else {}
    kwargs.pop("render_mode", None)
    pairs = (f"{name}={_plain(value)}" for name, value in sorted(kwargs.items()))
    return " ".join(pairs)


def _plain(value: object) -> str:
    """Text that is the same in every process, so an object goes by its type."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{_plain(key)}:{_plain(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(_plain, value)) + "]"
    return str(value) if isinstance(value, str | int | float | None) else type(value).__name__


def _without_time_limit(env: AnyEnv) -> AnyEnv:
    """The lab's `max_steps` takes its place, unless a wrapper around it may count other steps."""
    for layer in _wrapped.layers(env):
        if type(layer) not in _wrapped.PLAIN:
            break
        if isinstance(layer, TimeLimit):
            layer._max_episode_steps = sys.maxsize
    return env


def _wrapper_names(env: AnyEnv) -> list[str]:
    names = []
    for layer in _wrapped.layers(env)[:-1]:
        if type(layer) not in _wrapped.PLAIN:
            names.append(type(layer).__name__)
        elif isinstance(layer, TimeLimit) and names:
            names.append(f"TimeLimit({layer._max_episode_steps})")
    return names


def _rollout(loan: "Loan") -> int:
    """A checksum of seeded steps. It tells apart what has the same name, but other rules."""
    return list(_checksums(loan, 0))[-1]


def _checksums(loan: "Loan", first_seed: int) -> Iterator[int]:
    """One after each step, of all so far."""
    rng = random.Random(first_seed)
    checksum = 0
    legal: list[int] = []
    for seed in range(first_seed, first_seed + ROLLOUT_STEPS):
        if legal:
            action = legal[int(rng.random() * len(legal))]
            (numbers, legal), reward, terminated, truncated = loan.step(action)
            numbers = [*numbers, reward, terminated, truncated]
            if terminated or truncated:
                legal = []
        else:
            numbers, legal = loan.reset(seed)
        # Rounded, since the last digits may differ between machines. Adding 0 turns -0 into 0.
        checksum = zlib.crc32((np.round(numbers, 3) + 0.0).tobytes(), checksum)
        yield checksum


class Loan:
    """A copy that one episode at a time is played in. It becomes `idle` when the lab drops this."""

    def __init__(
        self, env: AnyEnv, view: SpaceView, idle: list[AnyEnv], pool: "Pool | None" = None
    ) -> None:
        self._pool = pool
        self._env = env
        self._view = view
        self._idle = idle
        self._every_action = list(range(view.action_space.n))

    def __del__(self) -> None:
        self._idle.append(self._env)

    def reset(self, seed: int) -> Seen:
        if self._pool:
            self._pool.latest = id(self)
        # NumPy's older generators take no larger seed.
        result = self._env.reset(seed=seed % 2**32)
        if not isinstance(result, tuple) or len(result) != 2 or not isinstance(result[1], Mapping):
            raise TypeError(f"`reset` returned {result!r:.100}; return (observation, info)")
        return self._view.features(result[0]), self._legal(result[1], is_over=False)

    def step(self, number: int) -> tuple[Seen, float, bool, bool]:
        if self._pool and self._pool.latest != id(self):
            self._pool.take_turns()
        result = self._env.step(self._view.action(number))
        if not isinstance(result, tuple) or len(result) != 5:
            raise TypeError(
                f"`step` returned {result!r:.100}; "
                "return (observation, reward, terminated, truncated, info)"
            )
        observation, reward, terminated, truncated, info = result
        seen = self._view.features(observation), self._legal(info, terminated or truncated)
        return seen, float(reward), bool(terminated), bool(truncated)

    def _legal(self, info: Mapping[str, Any], is_over: bool) -> list[int]:
        if not info or info.get("action_mask") is None:
            return self._every_action
        mask = checked_mask(self._view, info["action_mask"], 'info["action_mask"]')
        if not is_over and not mask.any():
            raise ValueError('info["action_mask"] allows no action; return terminated=True there')
        legal: list[int] = np.flatnonzero(mask).tolist()
        return legal


class Pool:
    """Lends copies of the environment that a config identifies. The first loan needs the `source`."""

    max_steps = MAX_STEPS

    def __init__(self, identity: Identity, source: Stepped | None) -> None:
        self._identity = identity
        self._source = source
        # The id of the loan that was last reset.
        self.latest = 0
        self._is_checked = False
        self._idle: list[AnyEnv] = []
        self.view = source._view if source else _recorded_view(identity)
        self.name = identity.get("id", KIND)
        self.bounds = _spaces.bounds(self.view.observation_space)
        self.is_categorical = _spaces.is_categorical(self.view.observation_space)
        self.is_discrete = _spaces.is_discrete(self.view.observation_space)
        self.action_count = int(self.view.action_space.n)

    def lend(self) -> Loan:
        try:
            env = self._idle.pop()
        except IndexError:
            self._source = self._source or self._made_again()
            env = _without_time_limit(self._source._make())
        return Loan(env, self.view, self._idle, self)

    def take_turns(self) -> None:
        """An episode goes on after another has begun, which is sound only in independent copies."""
        if self._source and not self._is_checked and not self._source._are_copies_independent():
            raise ValueError(
                f"the copies of {self.name} share their state, so several episodes cannot be "
                "played at once; set `learner.envs = 1`, or keep all that changes in `self`"
            )
        self._is_checked = True

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _made_again(self) -> Stepped:
        """A run's files choose among the ids that this process has registered, and pass nothing."""
        registered = gymnasium.registry.get(self.name)
        is_plain = "wrappers" not in self._identity
        if registered and is_plain and _kwargs(registered) == self._identity.get("kwargs", ""):
            source = Stepped(registered)
            if source._identity == self._identity:
                return source
        raise ValueError(
            f"a run holds no code, and its environment, {self.name}, is not one that a registered "
            f"id alone makes; {GIVE_IT_AGAIN}"
        )


def _recorded_view(identity: Identity) -> SpaceView:
    try:
        observations, actions = map(_spaces.described, json.loads(identity["spaces"]))
        if isinstance(actions, Discrete):
            return SpaceView(observations, actions)
    except (KeyError, TypeError, ValueError, AssertionError):
        pass
    raise ValueError(
        f"the keys of the environment `{KIND}` are those that a run records, and make nothing; "
        "give the environment or its id as env="
    )
