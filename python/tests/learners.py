"""Classes as a student would write them."""

import importlib.util
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).parents[2] / "examples/learner.py"
_spec = importlib.util.spec_from_file_location("example_learner", EXAMPLE)
_example = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_example)
MonteCarlo = _example.MonteCarlo


def brief(episodes, **learner):
    keys = {f"learner.{key}": value for key, value in learner.items()}
    return {"train.episodes": episodes, "eval.episodes": 2, "eval.every": episodes, **keys}


def in_a_new_process(script):
    imports = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    imports += "import gymnasium, icelab, pytest\nfrom learners import *\n"
    subprocess.run([sys.executable, "-c", imports + script], timeout=300, check=True)


class Unsaved:
    """Q-learning over any observations, in a dict."""

    def __init__(self, observation_space, action_space, rng, alpha=0.5, epsilon=0.2):
        self.rng = rng
        self.alpha = alpha
        self.epsilon = epsilon
        self.start = action_space.start
        self.q = defaultdict(lambda: np.zeros(action_space.n))

    def row(self, observation):
        return self.q[tuple(np.ravel(observation).tolist())]

    def act(self, observation, mask, explore):
        if explore and self.rng.random() < self.epsilon:
            return self.start + self.rng.choice(np.flatnonzero(mask))
        return self.start + np.where(mask, self.row(observation), -np.inf).argmax()

    def learn(self, step):
        target = step.reward
        if not step.terminated:
            target += 0.95 * self.row(step.next_observation)[step.next_mask == 1].max()
        row = self.row(step.observation)
        action = step.action - self.start
        row[action] += self.alpha * (target - row[action])


class Tabular(Unsaved):
    def state(self):
        keys = sorted(key for key, row in self.q.items() if row.any())
        return {"keys": np.array(keys), "rows": np.array([self.q[key] for key in keys])}

    def load_state(self, arrays):
        self.q.update(zip(map(tuple, arrays["keys"].tolist()), arrays["rows"], strict=True))


class First:
    """Takes the first legal action."""

    def __init__(self, observation_space, action_space, rng):
        self.spaces = observation_space, action_space
        self.rng = rng

    def act(self, observation, mask, explore):
        return self.spaces[1].start + mask.argmax()

    def learn(self, step):
        pass


def recorder():
    """A class, which keeps its latest spaces and all of its steps."""

    class Recorder(First):
        steps = []  # noqa: RUF012

        def act(self, observation, mask, explore):
            Recorder.spaces = self.spaces
            return self.spaces[1].sample(mask)

        def learn(self, step):
            self.steps.append(step)

    return Recorder


class HillClimbing:
    """A linear policy that keeps the best of its random weights."""

    def __init__(self, observation_space, action_space, rng):
        self.rng = rng
        self.best = np.zeros(observation_space.shape)
        self.best_return = 0.0
        self.tried = None

    def act(self, observation, mask, explore):
        if explore and self.tried is None:
            self.tried = self.rng.normal(size=self.best.shape)
            self.total = 0.0
        return int(observation @ (self.tried if explore else self.best) > 0)

    def learn(self, step):
        self.total += step.reward
        if step.terminated or step.truncated:
            if self.total > self.best_return:
                self.best, self.best_return = self.tried, self.total
            self.tried = None

    def state(self):
        return {"best": self.best, "best_return": self.best_return}

    def load_state(self, arrays):
        self.best = arrays["best"]
        self.best_return = float(arrays["best_return"])
