"""An id for everything in the lab's catalog."""

import json
from typing import Any

import gymnasium
import pettingzoo

from . import _native

# Read once, since listing builds every environment.
CATALOG: dict[str, Any] = json.loads(_native.listing())
# Where the usual id is not the name with capitals.
SPELLINGS = {"cartpole": "CartPole"}


def register_all() -> None:
    for entry in CATALOG["environments"]:
        name = entry["name"]
        key = f"icelab/{SPELLINGS.get(name) or name.title().replace('-', '')}-v0"
        if entry["players"] == 2:
            pettingzoo.register("aec", key, "icelab:GameEnv", kwargs={"game": name})
        else:
            gymnasium.register(
                key, "icelab:Env", vector_entry_point="icelab:VectorEnv", kwargs={"env": name}
            )
