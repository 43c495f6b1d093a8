from pathlib import Path

import gymnasium
import numpy as np
import pytest

import icelab
from icelab import Agent, Env, GameEnv, VectorEnv


def stepped(*actions):
    env = Env("ice", max_steps=1)
    for action in actions:
        env.step(action)
    return env


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: gymnasium.make("icelab/Ice-v0", pinguin=True), ValueError, "mean `penguin`"),
        (lambda: Env("2048", size="9x9"), ValueError, "2x2 to 6x6"),
        (lambda: Env("2048", four=float("nan")), ValueError, "`four`"),
        (lambda: Env("ice", layout=object()), TypeError, "`layout`"),
        (lambda: Env(7), TypeError, "not an environment"),
        (lambda: Env("ice", render_mode="3d"), ValueError, "rgb_array"),
        (lambda: Env("fish"), ValueError, "opponent="),
        (lambda: Env("ice", opponent="random"), ValueError, "one player"),
        (lambda: GameEnv("ice"), ValueError, "one player"),
        (lambda: GameEnv("tictactoe").step(None), TypeError, "0 to 8"),
        (lambda: stepped(4), ValueError, "0 to 3"),
        (lambda: stepped(-1), ValueError, "no action -1"),
        (lambda: stepped(1.5), TypeError, "no action"),
        (lambda: stepped(2**70), TypeError, "no action"),
        (lambda: stepped(0, 0), ValueError, "reset"),
        (lambda: Agent("random").act(stepped(0)), ValueError, "reset"),
        (lambda: Agent("random").act(np.zeros(3)), TypeError, "icelab.Env"),
        (lambda: VectorEnv("ice", 0), ValueError, "1 to"),
        (lambda: VectorEnv("ice", -1), ValueError, "num_envs"),
        (lambda: VectorEnv("ice", 2).step([0]), ValueError, "1 actions for 2"),
        (lambda: VectorEnv("ice", 2).step([0, -1]), ValueError, "no action -1"),
        (lambda: VectorEnv("ice", 2).step([0.0, 1.0]), TypeError, "whole numbers"),
        (lambda: VectorEnv("ice", 2).reset(seed=[1, 2, 3]), ValueError, "3 seeds"),
        (lambda: VectorEnv("ice", 2).reset(options={"reset_mask": [1, 0]}), TypeError, "2 bools"),
        (lambda: VectorEnv("ice", max_episode_steps=0), ValueError, "-1 for no limit"),
        (lambda: GameEnv("fish", max_cycles=1.5), TypeError, "`max_cycles`"),
        (lambda: icelab.train("raod"), ValueError, "mean `road`"),
        (lambda: icelab.train(), ValueError, "`env.kind` is missing"),
        (lambda: icelab.train("ice", settings={"learner.alpha": 2}), ValueError, "0 to 1"),
        (lambda: icelab.evaluate("random"), ValueError, "env="),
        (lambda: icelab.evaluate("random", "ice", episodes=-1), ValueError, "`episodes`"),
        (lambda: icelab.evaluate(lambda *_: "up", "ice"), TypeError, "returned 'up'"),
        (lambda: icelab.evaluate(lambda *_: 4, "ice"), ValueError, "0 to 3"),
        (lambda: icelab.evaluate(lambda *_: 0, "tictactoe"), ValueError, "not a legal move"),
        (lambda: icelab.compare(["random"], "ice"), ValueError, "two agents"),
        (lambda: icelab.solve("2048"), ValueError, "too large"),
        (lambda: icelab.solve(gymnasium.make("CartPole-v1")), TypeError, "table `P`"),
        (lambda: icelab.load("nowhere"), FileNotFoundError, "config.toml"),
        (lambda: icelab.plot([], x="days"), ValueError, "steps or seconds"),
    ],
)
def test_bad_input_names_its_cause(call, kind, words):
    with pytest.raises(kind) as raised:
        call()
    assert words in str(raised.value)
    assert not Path("runs").exists()


def test_a_damaged_policy_is_refused():
    run = icelab.train("ice")
    file = run.path / "policy.safetensors"
    file.write_bytes(file.read_bytes()[:-1] + b"\x01")
    with pytest.raises(ValueError, match="checksum"):
        _ = icelab.load(run).policy
