"""Prints the steps a second of rejax on the config of ppo.toml or dqn.toml, once it is compiled.

rejax clips each number of a gradient, where icelab clips the norm.
"""

import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import jax
import rejax


def ppo_settings(learner: dict[str, Any]) -> dict[str, Any]:
    return {
        "agent_kwargs": {
            "activation": learner["activation"],
            "hidden_layer_sizes": learner["hidden"],
        },
        "num_envs": learner["envs"],
        "num_steps": learner["rollout_steps"],
        "num_epochs": learner["epochs"],
        "num_minibatches": learner["minibatches"],
        "gae_lambda": learner["lambda"],
        "clip_eps": learner["clip"],
        "ent_coef": learner["entropy_coefficient"],
        "vf_coef": 0.5,
    }


def dqn_settings(learner: dict[str, Any], epsilon: dict[str, float]) -> dict[str, Any]:
    if learner["hidden"] != [64, 64] or learner["n"] != 1:
        sys.exit("rejax's DQN has two hidden layers of 64, and one-step targets")
    return {
        "agent_kwargs": {"activation": learner["activation"]},
        # It updates after every step of its environments, so it needs this many to update as seldom.
        "num_envs": learner["train_every"],
        "num_epochs": learner["gradient_steps"],
        "buffer_size": learner["buffer_size"],
        "batch_size": learner["batch_size"],
        "fill_buffer": learner["learning_starts"],
        "target_update_freq": learner["target_every"],
        "polyak": 0.0,
        "ddqn": learner["double"],
        "eps_start": epsilon["start"],
        "eps_end": epsilon["end"],
        "exploration_fraction": epsilon["over"],
    }


def steps_per_second(config: dict[str, Any], steps: int, seed: int) -> float:
    learner = config["learner"]
    if learner["kind"] == "ppo":
        kind, settings = rejax.PPO, ppo_settings(learner)
    else:
        kind, settings = rejax.DQN, dqn_settings(learner, config["exploration"]["epsilon"])
    algorithm = kind.create(
        env="CartPole-v1",
        total_timesteps=steps,
        eval_freq=steps,
        skip_initial_evaluation=True,
        learning_rate=learner["alpha"],
        gamma=learner["gamma"],
        max_grad_norm=learner["max_grad_norm"],
        **settings,
    ).replace(eval_callback=lambda *_: None)
    key = jax.random.PRNGKey(seed)
    train = jax.jit(algorithm.train).lower(key).compile()
    started = time.perf_counter()
    state, _ = jax.block_until_ready(train(key))
    return int(state.global_step) / (time.perf_counter() - started)


if __name__ == "__main__":
    file, steps, seed = sys.argv[1:]
    print(steps_per_second(tomllib.loads(Path(file).read_text()), int(steps), int(seed)))
