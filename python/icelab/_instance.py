"""An object of a learner's class, as the lab drives it."""

import copy
import operator
import uuid
from typing import Any, TypeAlias

import numpy as np

from ._learner import LearnerClass, Step
from ._notes import ESTIMATED
from ._saved import HEADER, Arrays, header_of, packed, unpacked
from ._views import Features, Mask, View

Seen: TypeAlias = tuple[Features, Mask]

# A stochastic policy's table takes about so many calls of `act`, within these limits for a state.
TABLE_DRAWS = 50_000
LEAST_DRAWS = 16
MOST_DRAWS = 200
ADD_STATE = "give it `state()` and `load_state(arrays)`, and train it again"

# What a class without `state()` has learned is only in its object. A run knows that by a token.
_UNSAVED: dict[str, "Instance"] = {}


class Instance:
    def __init__(
        self,
        kind: LearnerClass,
        values_as_toml: str,
        seed: int,
        view: View,
        most_states: int,
        notes: set[str],
    ) -> None:
        self._kind = kind
        self._name = kind.cls.__name__
        self._act_name = f"{self._name}.act"
        self.view = view
        self._notes = notes
        self._draws = min(max(TABLE_DRAWS // most_states, LEAST_DRAWS), MOST_DRAWS)
        self._token = uuid.uuid4().hex
        self._episodes = 0
        self._is_tabulated = False
        self._is_borrowed = False
        self._rng = np.random.default_rng(seed)
        self._increment = self._rng.bit_generator.state["state"]["inc"]
        spaces = copy.deepcopy([view.observation_space, view.action_space])
        for space in spaces:
            # So that `action_space.sample(mask)` repeats too.
            space._np_random = self._rng
        self._learner = kind.cls(*spaces, self._rng, **kind.arguments(values_as_toml))

    def _reseed(self, seed: int) -> None:
        """In place, since the learner keeps the generator."""
        self._rng.bit_generator.state = {
            "bit_generator": "PCG64",
            "state": {"state": seed, "inc": self._increment},
            "has_uint32": 0,
            "uinteger": 0,
        }

    def _own(self, seen: Seen) -> tuple[object, Mask]:
        return self.view.observation(seen[0]), self.view.mask(seen[1])

    def begin(self, seed: int, seen: Seen) -> int:
        """The first action of a training episode."""
        if self._is_borrowed:
            raise ValueError(f"`{self._name}` saved nothing to go on from; {ADD_STATE}")
        self._episodes += 1
        self._reseed(seed)
        return self._explore(*self._own(seen))

    def advance(self, reward: float, seen: Seen, terminated: bool, truncated: bool) -> int | None:
        """Learns from a step, and gives the next action unless the episode is over."""
        observation, mask = self._own(seen)
        self._learner.learn(
            Step(self._observation, self._action, reward, observation, mask, terminated, truncated)
        )
        return None if terminated or truncated else self._explore(observation, mask)

    def _explore(self, observation: object, mask: Mask) -> int:
        answer = self._learner.act(observation, mask, True)
        number = self.view.number(answer, self._act_name)
        self._observation = observation
        self._action = operator.index(answer) if hasattr(answer, "__index__") else answer
        return number

    def sample(self, seed: int, seen: Seen) -> int:
        """An action in evaluation."""
        self._reseed(seed)
        return self._choose(seen)

    def _choose(self, seen: Seen) -> int:
        answer = self._learner.act(*self._own((seen[0], seen[1].copy())), False)
        return self.view.number(answer, self._act_name)

    def probabilities(self, seen: Seen) -> list[float]:
        """Weights by action, for the table of the policy and for its exact value."""
        self._is_tabulated = True
        legal = seen[1].astype(np.float64)
        if not legal.any():
            return [0.0] * len(legal)
        self._reseed(0)
        weights = self._stated(seen) if self._kind.has_probabilities else self._frequencies(seen)
        if (weights * (1 - legal)).any():
            self._notes.add(
                f"in some states `{self._name}` chooses an action that the mask rules out, which "
                "wastes a step. The run's table holds only legal actions, so the exact value and "
                "the command line judge a better policy than it has; choose by the mask"
            )
        kept: list[float] = (weights if (weights * legal).any() else legal).tolist()
        return kept

    def _stated(self, seen: Seen) -> Features:
        answer = self._learner.probabilities(*self._own(seen))
        count = self.view.action_space.n
        weights = np.asarray(answer)
        is_numbers = weights.shape == (count,) and weights.dtype.kind in "biuf"
        if not is_numbers or not (weights >= 0).all() or not abs(weights.sum() - 1) < 1e-3:
            raise ValueError(
                f"`{self._name}.probabilities` returned {answer!r:.100}; "
                f"return {count} numbers, none negative, that sum to 1"
            )
        return self.view.in_the_labs_order(weights.astype(np.float64))

    def _frequencies(self, seen: Seen) -> Features:
        before = self._rng.bit_generator.state
        # Twice, to notice a generator other than ours.
        actions = [self._choose(seen), self._choose(seen)]
        if actions[0] != actions[1] or self._rng.bit_generator.state != before:
            actions += [self._choose(seen) for _ in range(self._draws - 2)]
        if len(set(actions)) > 1:
            self._notes.add(
                f"{ESTIMATED} and its exact value are estimates: `{self._name}` acts at random in "
                f"some states, which hold the frequencies of {self._draws} calls. A method "
                "`probabilities(observation, mask)` makes them exact"
            )
        return np.bincount(actions, minlength=len(seen[1])).astype(np.float64)

    def save(self) -> Arrays:
        # They are about the table, which is now made anew.
        self._notes.clear()
        who = f"{self._name}.state"
        if self._kind.can_save:
            return packed(self._learner.state(), who)
        _UNSAVED[self._token] = self
        return packed({}, who, token=self._token, episodes=self._episodes)

    def load(self, arrays: Arrays) -> None:
        if HEADER not in arrays:
            raise ValueError(
                f"the run's `{self._name}` was not a Python class; leave `learner=` out"
            )
        header = header_of(arrays)
        if "token" in header:
            self._borrow(header)
        elif self._kind.can_save:
            self._learner.load_state(unpacked(arrays))
        else:
            raise TypeError(f"`{self._name}` has no `load_state(arrays)` to read the run with")

    def _borrow(self, header: dict[str, Any]) -> None:
        trained = _UNSAVED.get(header["token"])
        if trained is None or trained._episodes != header["episodes"]:
            raise ValueError(
                f"`{self._name}` had no `state()`, so the run does not hold what it learned; "
                f"{ADD_STATE}"
            )
        self._learner = trained._learner
        self._rng = trained._rng
        self._increment = trained._increment
        self._is_borrowed = True

    def release(self) -> None:
        """Lets go of a trained object that its run's table stands in for."""
        if self._is_tabulated:
            _UNSAVED.pop(self._token, None)
