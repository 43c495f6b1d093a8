"""The control tasks, against Gymnasium's own."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from learners import HillClimbing, brief, recorder

import icelab

PI = np.pi
# Gymnasium's id, and the least and the most of the states that are tried.
TASKS = {
    "CartPole": ("CartPole-v1", [-2.4, -4, -0.209, -4], [2.4, 4, 0.209, 4]),
    "MountainCar": ("MountainCar-v0", [-1.2, -0.07], [0.6, 0.07]),
    "Acrobot": ("Acrobot-v1", [-PI, -PI, -4 * PI, -9 * PI], [PI, PI, 4 * PI, 9 * PI]),
}
# What some of those steps must come to, from the states before and after.
EDGES = {
    "CartPole": {
        "off the track": lambda _, after: abs(after[0]) > 2.4,
        "fallen": lambda _, after: abs(after[2]) > 0.21,
    },
    "MountainCar": {
        "at the wall": lambda _, after: after[0] == -1.2 and after[1] == 0,
        "at full speed": lambda _, after: abs(after[1]) == 0.07,
        "past the flag": lambda _, after: after[0] >= 0.5 and after[1] >= 0,
        "past the flag, backward": lambda _, after: after[0] >= 0.5 and after[1] < 0,
    },
    "Acrobot": {
        "wrapped": lambda before, after: abs(after[0] - before[0]) > 4,
        "first joint at full speed": lambda _, after: abs(after[2]) == 4 * PI,
        "second joint at full speed": lambda _, after: abs(after[3]) == 9 * PI,
        "swung up": lambda _, after: -np.cos(after[0]) - np.cos(after[0] + after[1]) > 1,
    },
}


def both(name, **options):
    return gymnasium.make(f"icelab/{name}-v0", **options), gymnasium.make(TASKS[name][0])


@pytest.mark.parametrize("name", TASKS)
def test_steps_from_random_states_are_gymnasiums(name):
    ours, theirs = (env.unwrapped for env in both(name))
    _, low, high = TASKS[name]
    rng, met = np.random.default_rng(0), set()
    for _ in range(1000):
        # One number in six is at a limit.
        state = low + np.clip(rng.uniform(-0.1, 1.1, len(low)), 0, 1) * np.subtract(high, low)
        state = np.clip(state, low, high)
        _, info = ours.reset(options={"position": ",".join(map(str, state.tolist()))})
        if not info["action_mask"].any():
            continue
        theirs.reset()
        theirs.state = state
        action = int(rng.integers(ours.action_space.n))
        seen, wanted = ours.step(action), theirs.step(action)
        assert seen[0].dtype == wanted[0].dtype
        assert np.allclose(seen[0], wanted[0], rtol=2e-7, atol=1e-9), state
        assert seen[1:4] == wanted[1:4], state
        met |= {edge for edge, is_met in EDGES[name].items() if is_met(state, theirs.state)}
    assert met == set(EDGES[name])


@pytest.mark.parametrize("name", TASKS)
def test_spaces_limits_and_starts_are_gymnasiums(name):
    ours, theirs = both(name)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.spec.max_episode_steps == theirs.spec.max_episode_steps
    starts = [np.array([env.reset(seed=seed)[0] for seed in range(600)]) for env in (ours, theirs)]
    seen, wanted = (np.quantile(each, [0, 0.25, 0.5, 0.75, 1], axis=0) for each in starts)
    assert (abs(seen - wanted) <= 0.1 * np.ptp(starts[1], axis=0)).all()


@pytest.mark.parametrize("name", TASKS)
def test_a_vector_steps_as_single_environments_do(name):
    envs, env = gymnasium.make_vec(f"icelab/{name}-v0", 3), both(name)[0]
    envs.reset(seed=[4, 5, 6])
    env.reset(seed=5)
    for action in (0, 1, 1):
        observations, rewards, *_ = envs.step(np.array([0, action, 1]))
        observation, reward, *_ = env.step(action)
        assert observations in envs.observation_space
        assert (observations[1].tolist(), rewards[1]) == (observation.tolist(), reward)


@pytest.mark.parametrize("name", TASKS)
def test_a_picture_follows_the_motion(name):
    env = both(name, render_mode="rgb_array")[0]
    env.reset(seed=0)
    before = env.render()
    for _ in range(5):
        env.step(0)
    assert before.shape == (400, 600, 3)
    assert (before != env.render()).any()
    assert env.metadata["render_fps"] >= 10


def test_a_position_is_checked_and_survives_a_copy():
    env = icelab.Env("mountain-car")
    for options in ({"position": "2,0"}, {"position": "0"}, {"low": -0.5}):
        with pytest.raises(ValueError, match="position"):
            env.reset(options=options)
    env.reset(options={"position": "0.25, -0.01"})
    env.step(0)
    twins = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    assert len({tuple(each.step(2)[0]) for each in twins}) == 1


def test_classes_and_functions_see_a_box():
    Recorder = recorder()
    icelab.train(env="acrobot:max_steps=3", learner=Recorder, settings=brief(1), out="seen")
    assert Recorder.spaces[0] == gymnasium.make("Acrobot-v1").observation_space
    assert all(step.next_observation in Recorder.spaces[0] for step in Recorder.steps)

    def lean(observation, mask):
        return int(observation[2] + observation[3] > 0)

    assert icelab.evaluate(lean, "cartpole:max_steps=50", episodes=2).mean_return == 50
    run = icelab.train(env="cartpole:max_steps=50", learner=HillClimbing, settings=brief(40))
    assert [run.predict(np.float32([0, 0, lean, 9 * lean])) for lean in (-0.1, 0.1)] == [0, 1]
