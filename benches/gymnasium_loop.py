"""The usual Q-learning loop over Gymnasium and a NumPy table. Prints its steps a second."""

import sys
import time

import gymnasium
import numpy as np

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1
STATES, ACTIONS = 64, 4


def steps_per_second(seconds: float) -> float:
    env = gymnasium.make("FrozenLake8x8-v1")
    values = np.zeros((STATES, ACTIONS))
    rng = np.random.default_rng(0)
    steps = 0
    env.reset(seed=0)
    started = time.perf_counter()
    while time.perf_counter() - started < seconds:
        state, _ = env.reset()
        over = False
        while not over:
            explores = rng.random() < EPSILON
            action = int(rng.integers(ACTIONS) if explores else values[state].argmax())
            following, reward, terminated, truncated, _ = env.step(action)
            future = 0.0 if terminated else values[following].max()
            target = float(reward) + GAMMA * future
            values[state, action] += ALPHA * (target - values[state, action])
            state, over = following, terminated or truncated
            steps += 1
    return steps / (time.perf_counter() - started)


if __name__ == "__main__":
    print(steps_per_second(float(sys.argv[1])))
