"""What has no effect, or disagrees with what is played, is said. Nothing else is."""

import os
import random
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers

import icelab

pytestmark = pytest.mark.filterwarnings("error")


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **options)


class Coin(gymnasium.Env):
    """Its `P` has heads half the time, for a reward of 1. It uses the global generators."""

    P = {0: {0: [(0.5, 1, 1.0, True), (0.5, 2, 0.0, True)]}}  # noqa: RUF012

    def __init__(self, heads=0.5, ends=True):
        self.heads, self.ends, self.lock = heads, ends, threading.Lock()

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        print("toss")
        is_heads = (random.random() + np.random.random()) % 1 < self.heads
        return 1 if is_heads else 2, float(is_heads), self.ends, False, {}


class Bandit(Coin):
    """Its `P` has the mean of a reward that varies."""

    P = {0: {0: [(1.0, 1, 0.5, True)]}}  # noqa: RUF012

    def step(self, action):
        return 1, *super().step(action)[1:]


class OldCoin:
    P = Coin.P

    def reset(self):
        return 0

    def step(self, action):
        return 1, 1.0, True, {}


class Unsteppable(Coin):
    def step(self, action):
        raise RuntimeError("for planning alone")


class StartsElsewhere(gymnasium.Wrapper):
    def reset(self, **options):
        self.env.reset(**options)
        self.unwrapped.s = 1
        return 1, {}


class GivesUp(gymnasium.Wrapper):
    def step(self, action):
        *step, _, info = self.env.step(action)
        return *step, True, info


def doubled(env):
    return wrappers.TransformReward(env, lambda reward: 2 * reward)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "rules out"),
        (lambda: doubled(lake(map_name="8x8")), "paid 2, where `P` has 1"),
        (lambda: wrappers.ClipReward(gymnasium.make("CliffWalking-v1"), -1, 1), "has -100"),
        (lambda: wrappers.NormalizeReward(gymnasium.make("Taxi-v4")), "paid"),
        (lambda: wrappers.FlattenObservation(lake()), "`reset` gave"),
        (lambda: wrappers.TransformAction(lake(), lambda action: 3 - action, None), "rules out"),
        (lambda: StartsElsewhere(lake()), "`reset` gave 1"),
        (lambda: GivesUp(lake()), "truncated an episode after 1"),
        (lambda: Coin(heads=0.7), "chance of 0.5"),
        (lambda: Coin(ends=False), "did not terminate"),
        (lambda: Bandit(heads=0.7), "on average"),
        (OldCoin, "3000 times in 3000"),
        (lambda: doubled(gymnasium.make("icelab/Cliff-v0")), "reward -1 to -2"),
        (lambda: wrappers.FlattenObservation(gymnasium.make("icelab/Taxi-v0")), "observations"),
        (lambda: icelab.Env("tictactoe", opponent="random"), "opponent, random"),
        (lambda: icelab.GameEnv("tictactoe", max_cycles=2), "max_cycles"),
        (lambda: gymnasium.make("icelab/Taxi-v0", max_episode_steps=900), "`max_steps` is 200"),
    ],
)
def test_what_is_not_played_is_warned_of_once_at_the_users_line(make, words):
    with pytest.warns(UserWarning, match=words) as caught:
        icelab.solve(make())
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "make",
    [
        lake,
        lambda: lake(map_name="8x8", render_mode="human"),
        lambda: lake(is_slippery=False, max_episode_steps=3),
        lambda: wrappers.Autoreset(wrappers.RecordEpisodeStatistics(lake())),
        lambda: gymnasium.make("CliffWalking-v1"),
        lambda: gymnasium.make("CliffWalkingSlippery-v1"),
        lambda: gymnasium.make("Taxi-v4"),
        lambda: gymnasium.make("Taxi-v4", is_rainy=True).unwrapped,
        lambda: gymnasium.Wrapper(gymnasium.make("icelab/Road-v0", max_episode_steps=9)),
        Coin,
        Bandit,
        Unsteppable,
    ],
)
def test_an_environment_that_keeps_to_its_table_gets_no_warning(make):
    assert icelab.solve(make()).notes == []


def test_the_check_leaves_the_environment_and_the_generators_as_they_were(capsys):
    def trace(meanwhile):
        random.seed(1)
        np.random.seed(1)
        env = wrappers.RecordEpisodeStatistics(gymnasium.make("CliffWalkingSlippery-v1"))
        env.reset(seed=1)
        states = [env.step(0)[0] for _ in range(5)]
        meanwhile(env)
        meanwhile(Coin())
        states += [env.step(1)[0] for _ in range(20)]
        return states, env.episode_count, random.random(), np.random.random()

    assert trace(icelab.solve) == trace(id)
    assert capsys.readouterr().out == ""


def test_a_note_is_a_warning_an_attribute_and_part_of_the_text():
    with pytest.warns(UserWarning, match="trains on one thread"):
        run = icelab.train("cliff", settings={"train.episodes": 20}, threads=2)
    assert f"note: {run.notes[0]}" in str(run)


def test_an_environments_notes_are_given_wherever_it_is_opened():
    table = {
        "home": {"walk": [(1, "Home", -1, False)]},
        "Home": {"walk": [(1, "work", -1, True)]},
    }
    config = {"learner.kind": "sarsa", "train.episodes": 5, "sweep.seeds": 1}
    for call in [
        lambda: icelab.Env(table),
        lambda: icelab.VectorEnv(table, max_episode_steps=5),
        lambda: icelab.solve(table),
        lambda: icelab.evaluate("random", table, episodes=2),
        lambda: icelab.compare(["random", "optimal"], table, episodes=2),
        lambda: icelab.train(env=table, settings={"train.episodes": 5}),
        lambda: icelab.sweep(config, env=table),
    ]:
        with pytest.warns(UserWarning, match="look alike") as caught:
            result = call()
        [note] = [str(warning.message) for warning in caught]
        assert "P.json" in note
        assert os.sep not in note
        assert note in getattr(result, "notes", [note])


def test_a_step_limit_that_decides_the_optimum_is_noted_unless_it_was_given():
    class Endless(Unsteppable):
        P = {0: {0: [(1.0, 0, 1.0, False)]}}  # noqa: RUF012

    for env, limit in [(Endless(), "1,000"), (Endless.P, "100")]:
        with pytest.warns(UserWarning, match=f"default of {limit} steps"):
            icelab.solve(env)
    assert icelab.solve(wrappers.TimeLimit(Endless(), 7)).optimal_return == 7
    assert icelab.solve({"P": Endless.P, "max_steps": 7}).optimal_return == 7
