"""The learners with function approximation, on environments that Python steps."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import icelab

QUICK = {
    "linear-sarsa": {},
    "reinforce": {"hidden": [16], "alpha": 0.02},
    "dqn": {"hidden": [16], "alpha": 0.01, "learning_starts": 20, "train_every": 1},
    "ppo": {"hidden": [16], "alpha": 0.01, "envs": 3, "rollout_steps": 16},
}


def train(env, kind, steps, **keys):
    learner = {"kind": kind, **QUICK[kind], **keys}
    config = {"learner": learner, "train.steps": steps, "eval": {"episodes": 2, "every": steps}}
    return icelab.train(config, env=env)


class Signal(gymnasium.Env):
    """Pays twice for the action that it shows, of two. The third action is never legal."""

    action_space = spaces.Discrete(3)

    def __init__(self, space, shown):
        self.observation_space, self.shown = space, shown
        self.now = {}

    def show(self):
        self.now["wanted"] = int(self.np_random.integers(2))
        return self.shown[self.now["wanted"]], {"action_mask": np.int8([1, 1, 0])}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.now["steps"] = 0
        return self.show()

    def step(self, action):
        assert action != 2
        self.now["steps"] += 1
        reward = float(action == self.now["wanted"])
        observation, info = self.show()
        return observation, reward, self.now["steps"] >= 2, False, info


SIGNALS = {
    "box": (spaces.Box(-40, 40, (1,)), [np.float32([-30]), np.float32([20.5])]),
    "integers": (spaces.Box(-9, 9, (1,), np.int8), [np.int8([-7]), np.int8([7])]),
    "discrete": (spaces.Discrete(4, start=1), [4, 1]),
    "tuple": (spaces.Tuple([spaces.Discrete(2), spaces.MultiDiscrete([3])]), [(1, [0]), (1, [2])]),
}


@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize("kind", QUICK)
def test_each_learns_from_each_space_and_keeps_to_the_mask(kind, signal):
    space, shown = SIGNALS[signal]
    run = train(Signal(space, shown), kind, 1500, gamma=0.5)
    for wanted, observation in enumerate(shown):
        actions = [run.predict(observation, [1, 1, 0]) for _ in range(10)]
        assert actions.count(wanted) >= 8


class Shared(Signal):
    def __init__(self):
        self.observation_space, self.shown = SIGNALS["discrete"]

    now = {}  # noqa: RUF012


class Singleton(Signal):
    def __deepcopy__(self, _memo):
        return self


@pytest.mark.parametrize("env", [Shared(), Singleton(*SIGNALS["discrete"])])
def test_copies_that_share_their_state_are_not_stepped_side_by_side(env):
    with pytest.raises(ValueError, match="learner.envs = 1"):
        train(env, "ppo", 100)
    train(env, "ppo", 100, envs=1)


def test_an_observation_outside_its_space_is_refused():
    with pytest.raises(RuntimeError, match=r"observation \[5.0\] is outside its space"):
        train(Signal(spaces.Discrete(2), [0, 5]), "dqn", 100)


@pytest.mark.parametrize(
    ("name", "key", "kind", "steps", "least"),
    [
        ("cartpole", "CartPole-v1", "dqn", 3000, 30),
        ("mountain-car", "MountainCar-v0", "linear-sarsa", 40_000, -200),
    ],
)
def test_a_policy_scores_the_same_in_gymnasiums_own(name, key, kind, steps, least):
    run = train(name, kind, steps)

    def play(env, observation):
        total, is_over = 0.0, False
        while not is_over:
            observation, reward, *ends, _ = env.step(run.predict(observation))
            total, is_over = total + reward, any(ends)
        return total

    ours, theirs, returns = icelab.Env(name), gymnasium.make(key), []
    for seed in range(5):
        first, _ = theirs.reset(seed=seed)
        ours.reset(options={"position": ",".join(map(str, map(float, theirs.unwrapped.state)))})
        returns.append(play(theirs, first))
        assert play(ours, first) == returns[-1]
    assert np.mean(returns) > least
