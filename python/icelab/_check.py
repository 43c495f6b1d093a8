"""A short seeded check that an environment's real steps are those that the lab will play."""

import math
import random
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from . import _wrapped
from ._tables import Action, Outcome, State, Table, key

STEPS = 3000
EPISODE_STEPS = 250
# For an environment whose steps are slow.
SECONDS = 1.0
# A frequency is wrong if chance would stray so far with a probability below exp(-SURPRISE).
SURPRISE = 20


class _Differs(Exception):
    """Says how."""


def against_table(env: object, table: Table) -> str | None:
    """How its steps differ from the table, if it has steps and they do."""
    # Only `P` is asked of an environment, so one that cannot be stepped has no fault.
    with suppress(Exception), _wrapped.in_private():
        try:
            _Walk(_wrapped.twin(env), table).check()
        except _Differs as difference:
            return str(difference)
    return None


def against_unwrapped(env: Any) -> str | None:  # noqa: ANN401
    """How its wrappers change one of the lab's own environments, if they do."""
    try:
        with _wrapped.in_private():
            _step_together(_wrapped.twin(env), _wrapped.twin(env.unwrapped))
    except _Differs as difference:
        return str(difference)
    except Exception as error:  # noqa: BLE001
        return f"stepping them with its actions raised {error!r:.100}"
    return None


def _step_together(wrapped: Any, bare: Any) -> None:  # noqa: ANN401
    rng = random.Random(0)
    deadline = time.monotonic() + SECONDS
    is_over = True
    for number in range(STEPS):
        if time.monotonic() > deadline:
            return
        if is_over:
            theirs = (_wrapped.reset(wrapped, number), 0.0, False, False)
            ours = (_wrapped.reset(bare, number), 0.0, False, False)
        else:
            action = rng.choice(np.flatnonzero(bare.action_masks()).tolist())
            theirs = _wrapped.step(wrapped, action)
            ours = _wrapped.step(bare, action)
        if key(theirs[0]) != key(ours[0]):
            raise _Differs("they change its observations")
        if theirs[1] != ours[1]:
            raise _Differs(f"they change its reward {ours[1]:g} to {theirs[1]:g}")
        if theirs[2] != ours[2]:
            raise _Differs("they change where it terminates")
        is_over = theirs[2] or theirs[3]


class _Walk:
    """Episodes that are by turns random and nearly optimal, so that far rewards are met too."""

    def __init__(self, env: object, table: Table) -> None:
        self.env = env
        self.table = table
        self.rng = random.Random(0)
        self.best = _best_actions(table)
        self.starts: list[State] = []
        self.nexts: defaultdict[tuple[State, Action], list[State]] = defaultdict(list)
        self.rewards: defaultdict[tuple[State, Action], list[tuple[State, float]]]
        self.rewards = defaultdict(list)

    def check(self) -> None:
        deadline = time.monotonic() + SECONDS
        steps = 0
        while steps < STEPS and time.monotonic() < deadline:
            steps += self._episode(deadline)
        _check_frequencies("`reset`", self.starts, self.table.start.items())
        for (state, action), nexts in self.nexts.items():
            chances = [(each.next, each.probability) for each in self.table.moves[state][action]]
            _check_frequencies(_describe(state, action), nexts, chances)
        self._check_rewards()

    def _episode(self, deadline: float) -> int:
        number = len(self.starts)
        state = key(_wrapped.reset(self.env, number))
        if state is None:
            raise NotImplementedError
        if state not in self.table.start:
            raise _Differs(f"`reset` gave {state!r:.60}, where the table does not start")
        self.starts.append(state)
        epsilon = 1.0 if number % 4 == 3 else 0.05
        for steps in range(1, EPISODE_STEPS + 1):
            action = self.best[state]
            if self.rng.random() < epsilon:
                action = self.rng.choice(list(self.table.moves[state]))
            observation, reward, terminated, truncated = _wrapped.step(self.env, action)
            after = key(observation)
            self._record(state, action, Outcome(1.0, after, reward, terminated))
            if truncated and not terminated and steps != self.table.max_steps:
                raise _Differs(f"`step` truncated an episode after {steps} steps with no TimeLimit")
            is_over = terminated or truncated or after not in self.table.moves
            if is_over or time.monotonic() > deadline:
                break
            state = after
        return steps

    def _record(self, state: State, action: Action, real: Outcome) -> None:
        listed = self._listed(state, action, real.next)
        if not listed:
            raise _Differs(
                f"{_describe(state, action)} led to {real.next!r:.60}, which `P` rules out"
            )
        is_alike = any(each.terminated == real.terminated for each in listed)
        if not is_alike and not self._is_absorbing(real.next):
            did = "terminated" if real.terminated else "did not terminate"
            raise _Differs(f"{_describe(state, action)} {did}, unlike in `P`")
        self.nexts[state, action].append(real.next)
        self.rewards[state, action].append((real.next, real.reward))

    def _listed(self, state: State, action: Action, after: State) -> list[Outcome]:
        outcomes = self.table.moves[state][action]
        return [each for each in outcomes if each.next == after and each.probability > 0]

    def _is_absorbing(self, state: State) -> bool:
        """Staying for ever in such a state is the same as ending there."""
        lists = self.table.moves.get(state, {}).values()
        stays = [each.next == state and each.reward == 0 for outcomes in lists for each in outcomes]
        return bool(stays) and all(stays)

    def _check_rewards(self) -> None:
        """Where `P` has one reward and steps pay several, it may rightly hold their mean."""
        means = {}
        for state, action in self.rewards:
            rewards = {each.reward for each in self.table.moves[state][action]}
            if len(rewards) == 1:
                means[state, action] = rewards.pop()
        paid = {pair: [reward for _, reward in self.rewards[pair]] for pair in means}
        is_noisy = any(len(set(rewards)) > 1 for rewards in paid.values())
        for pair, steps in self.rewards.items():
            if is_noisy and pair in means:
                _check_mean(_describe(*pair), paid[pair], means[pair])
                continue
            for after, reward in steps:
                listed = [each.reward for each in self._listed(*pair, after)]
                if not any(_is_close(reward, each) for each in listed):
                    raise _Differs(
                        f"{_describe(*pair)} paid {reward:g}, where `P` has {listed[0]:g}"
                    )


def _describe(state: State, action: Action) -> str:
    return f"action {action!r} in state {state!r}"


def _is_close(a: float, b: float) -> bool:
    """To the precision of a float32."""
    return math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-9)


def _check_mean(what: str, rewards: list[float], expected: float) -> None:
    if len(rewards) < 10:
        return
    mean = statistics.fmean(rewards)
    error = statistics.stdev(rewards) / math.sqrt(len(rewards))
    # A rare reward may not have come up at all, which leaves no spread to judge by.
    if error > 0 and abs(mean - expected) > 8 * error and not _is_close(mean, expected):
        raise _Differs(f"{what} paid {mean:.3g} on average, where `P` has {expected:g}")


def _check_frequencies(what: str, seen: list[State], listed: Iterable[tuple[State, float]]) -> None:
    """By the Chernoff bound on each state that came up more often than it should."""
    chances: defaultdict[State, float] = defaultdict(float)
    for state, weight in listed:
        chances[state] += weight
    total = sum(chances.values())
    for state, times in Counter(seen).items():
        chance = chances[state] / total
        share = times / len(seen)
        if share <= chance:
            continue
        divergence = share * math.log(share / chance)
        if share < 1:
            divergence += (1 - share) * math.log((1 - share) / (1 - chance))
        if len(seen) * divergence > SURPRISE:
            raise _Differs(
                f"{what} led to {state!r} {times} times in {len(seen)}, "
                f"where the table gives it a chance of {chance:.3g}"
            )


def _best_actions(table: Table) -> dict[State, Action]:
    """By a short discounted value iteration."""
    numbers = {state: number for number, state in enumerate(table.moves)}
    pairs = [(state, action) for state, choices in table.moves.items() for action in choices]
    end = len(numbers)
    rows = [
        (pair, end if ended else numbers.get(after, end), probability, reward)
        for pair, (state, action) in enumerate(pairs)
        for probability, after, reward, ended in table.moves[state][action]
    ]
    pair_of, next_of, probabilities, rewards = map(np.array, zip(*rows, strict=True))
    firsts = np.cumsum([0, *map(len, table.moves.values())])[:-1]
    values = np.zeros(end + 1)
    for _ in range(100):
        q_values = np.bincount(pair_of, probabilities * (rewards + 0.99 * values[next_of]))
        values[:end] = np.maximum.reduceat(q_values, firsts)
    # The best of each state is written last.
    return dict(pairs[index] for index in np.argsort(q_values))
