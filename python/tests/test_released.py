"""The surface of release 0.1.0, which may be added to and never changed. Never edit these lists."""

import inspect
import os
from importlib.metadata import entry_points
from operator import attrgetter

import gymnasium
import pettingzoo
import pytest

import icelab

SIGNATURES = {
    "Agent": "agent",
    "Agent.act": "self, env",
    "Env": "env, *, opponent=None, render_mode=None, **options",
    "Env.action_masks": "self",
    "Env.render": "self",
    "Env.reset": "self, *, seed=None, options=None",
    "Env.step": "self, action",
    "GameEnv": "game, *, render_mode=None, **options",
    "GameEnv.action_space": "self, agent",
    "GameEnv.close": "self",
    "GameEnv.observation_space": "self, agent",
    "GameEnv.observe": "self, agent",
    "GameEnv.render": "self",
    "GameEnv.reset": "self, seed=None, options=None",
    "GameEnv.step": "self, action",
    "VectorEnv": "env, num_envs=1, *, opponent=None, render_mode=None, max_episode_steps=None, "
    "**options",
    "VectorEnv.render": "self",
    "VectorEnv.reset": "self, *, seed=None, options=None",
    "VectorEnv.step": "self, actions",
    "compare": "agents, env=None, *, vs=None, episodes=1000, seed=0, threads=None, chart=None",
    "evaluate": "agent, env=None, *, vs=None, episodes=1000, seed=0, threads=None",
    "load": "run",
    "plot": "runs, out='curve.png', *, x='episodes', y=None, labels=(), title=None",
    "resume": "run, *, settings=None, threads=1, on_progress=None",
    "solve": "env",
    "sweep": "config, *, env=None, settings=None, out=None, threads=None, ray=False",
    "train": "config=None, *, env=None, settings=None, seed=None, out=None, threads=1, "
    "on_progress=None",
    "Comparison": "json, _text, env, agents, pairs, notes",
    "Evaluation": "json, _text, env, agent, episodes, mean_return, ci95, mean_steps, truncated, "
    "metrics, score, elo, returns",
    "Pair": "json, _text, a, b, difference, ci95, verdict, p_value",
    "Progress": "json, _text, episodes, steps, seconds, share_done, recent_return, scores",
    "Run": "path, report=None, _text=''",
    "Solution": "json, _text, env, optimal_return, states, actions, value, best_move",
    "Sweep": "json, _text, path, trials",
    "Trial": "json, _text, setting, seed, run, status, error",
}
ATTRIBUTES = {
    "Comparison": "json env agents pairs notes",
    "Evaluation": "json env agent episodes mean_return ci95 mean_steps truncated metrics score elo "
    "returns",
    "Pair": "json a b difference ci95 verdict p_value",
    "Progress": "json episodes steps seconds share_done recent_return scores",
    "Run": "path report config curve evaluations policy",
    "Solution": "json env optimal_return states actions value best_move",
    "Sweep": "json path trials",
    "Trial": "json setting seed run status error",
    "Env": "action_names action_space observation_space metadata render_mode",
    "GameEnv": "action_names action_spaces observation_spaces metadata render_mode possible_agents",
    "VectorEnv": "action_names action_space observation_space metadata render_mode num_envs "
    "single_action_space single_observation_space",
}
ENVIRONMENTS = {
    "Ice": "ice",
    "Road": "road",
    "2048": "2048",
    "FrozenLake": "frozen-lake",
    "Cliff": "cliff",
    "Taxi": "taxi",
    "Table": "table",
}
GAMES = {
    "Tictactoe": "tictactoe",
    "ConnectFour": "connect-four",
    "Gomoku": "gomoku",
    "Ultimate": "ultimate",
    "Breakthrough": "breakthrough",
    "Fish": "fish",
}


def keeps(released, function):
    """Whether the released parameters are as they were, and any new one is optional and later."""
    old = list(inspect.signature(eval(f"lambda {released}: None")).parameters.values())
    new = inspect.signature(function).parameters.values()
    new = [each.replace(annotation=each.empty) for each in new]
    kept = [each for each in new if each in old]
    added = [each for each in new if each not in old]
    positional = [each for each in old if each.kind <= each.VAR_POSITIONAL]
    return (
        kept == old
        and new[: len(positional)] == positional
        and all(each.default is not each.empty or each.kind == each.VAR_KEYWORD for each in added)
    )


@pytest.mark.parametrize(
    ("function", "is_kept"),
    [
        (lambda a, b=1, *, c=2: 0, True),
        (lambda a, b=1, new=0, *, c=2, newer=0: 0, True),
        (lambda a, new=0, b=1, *, c=2: 0, False),
        (lambda a, b=1, *, c=2, new: 0, False),
        (lambda a, b=1, *, c=3: 0, False),
        (lambda a, *, b=1, c=2: 0, False),
        (lambda renamed, b=1, *, c=2: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_the_guard_allows_additions_alone(function, is_kept):
    assert keeps("a, b=1, *, c=2", function) == is_kept


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_released_signature_is_kept(name):
    assert name.split(".")[0] in icelab.__all__
    assert keeps(SIGNATURES[name], attrgetter(name)(icelab))


def test_results_and_environments_keep_their_attributes():
    config = {
        "env.kind": "cliff",
        "learner.kind": "sarsa",
        "train.episodes": 5,
        "sweep.seeds": 1,
    }
    seen = []
    run = icelab.train(
        "cliff", settings={"train.episodes": 1e9, "train.seconds": 0.3}, on_progress=seen.append
    )
    sweep = icelab.sweep(config)
    comparison = icelab.compare(["random", "optimal"], "cliff", episodes=2)
    objects = [
        *(run, seen[0], sweep, sweep.trials[0], icelab.solve("cliff")),
        *(comparison, comparison.agents[0], comparison.pairs[0]),
        *(icelab.Env("ice"), icelab.GameEnv("fish"), icelab.VectorEnv("ice")),
    ]
    by_class = {type(each).__name__: each for each in objects}
    for name, attributes in ATTRIBUTES.items():
        assert [each for each in attributes.split() if not hasattr(by_class[name], each)] == []
    assert isinstance(run, os.PathLike)
    assert isinstance(sweep, os.PathLike)


def test_the_ids_make_what_they_made():
    for key, name in ENVIRONMENTS.items():
        made = gymnasium.make(f"icelab/{key}-v0").unwrapped
        assert (type(made), made.spec.kwargs["env"]) == (icelab.Env, name)
        assert type(gymnasium.make_vec(f"icelab/{key}-v0")) is icelab.VectorEnv
    for key, name in GAMES.items():
        made = pettingzoo.make("aec", f"icelab/{key}-v0").unwrapped
        assert (type(made), made.metadata["name"].split(":")[0]) == (icelab.GameEnv, name)


def test_the_package_has_its_version_and_its_command():
    assert isinstance(icelab.__version__, str)
    [script] = entry_points(group="console_scripts", name="icelab")
    assert callable(script.load())
