"""Prints the steps a second of Stable-Baselines3 on the config of ppo.toml, once it is set up."""

import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env


def steps_per_second(learner: dict[str, Any], steps: int, seed: int) -> float:
    torch.set_num_threads(1)
    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", learner["envs"], seed=seed),
        policy_kwargs={
            "net_arch": {"pi": learner["hidden"], "vf": learner["hidden"]},
            "activation_fn": {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[learner["activation"]],
        },
        learning_rate=learner["alpha"],
        gamma=learner["gamma"],
        n_steps=learner["rollout_steps"],
        n_epochs=learner["epochs"],
        batch_size=learner["envs"] * learner["rollout_steps"] // learner["minibatches"],
        gae_lambda=learner["lambda"],
        clip_range=learner["clip"],
        ent_coef=learner["entropy_coefficient"],
        vf_coef=0.5,
        max_grad_norm=learner["max_grad_norm"],
        seed=seed,
        device="cpu",
    )
    started = time.perf_counter()
    model.learn(steps)
    return int(model.num_timesteps) / (time.perf_counter() - started)


if __name__ == "__main__":
    file, steps, seed = sys.argv[1:]
    print(steps_per_second(tomllib.loads(Path(file).read_text())["learner"], int(steps), int(seed)))
