"""A run's action for an observation, in a loop that someone else runs."""

import itertools
import os
import threading
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np

from . import _native
from ._extensions import Extensions
from ._origins import Origin, config_in, is_renumbered, origin_of
from ._stepped import GIVE_IT_AGAIN
from ._views import SpaceView, View, checked_mask


class Predictor:
    def __init__(self, folder: Path, origin: Origin) -> None:
        name = os.path.abspath(folder)
        with Extensions() as extensions:
            extensions.add_runs([name])
            self._adviser = _native.Adviser(name, name, extensions)
        self._instance = extensions.instance
        self._seeds = itertools.count()
        self._lock = threading.Lock()
        self._is_game = False
        self._view: View
        if extensions.pool:
            self._view = extensions.pool.view
        elif origin.table:
            self._view = origin.table
        elif not origin.has_env and is_renumbered(config_in(folder)["env"]):
            raise ValueError(
                "the run holds only the names of its table's states and actions, and not the "
                f"objects that its environment has for them; {GIVE_IT_AGAIN}"
            )
        else:
            session = _native.Session(name)
            self._is_game = session.players > 1
            self._view = SpaceView.of_the_lab(session.form, len(session.action_names))

    def predict(self, observation: object, mask: object) -> object:
        if self._is_game and isinstance(observation, Mapping):
            mask = observation["action_mask"] if mask is None else mask
            observation = observation["observation"]
        features = self._view.features(observation)
        legal = None if mask is None else checked_mask(self._view, mask, "the mask")
        if legal is not None and not legal.any():
            raise ValueError("the mask allows no action; reset an episode that is over")
        with self._lock:
            if self._instance and legal is not None:
                seen = np.array(features, np.float64), legal.astype(np.int8)
                seed = np.random.SeedSequence(next(self._seeds)).generate_state(1, np.uint64)
                return self._view.action(self._instance.sample(int(seed[0]), seen))
            if self._is_game and self._instance:
                raise ValueError("a game's observation does not say what is legal; give its mask")
            if self._is_game:
                raise ValueError(
                    "this run plays from a game's position, which an observation does not give; "
                    "use icelab.Agent(run).act(env)"
                )
            allowed = None if legal is None else legal.tolist()
            return self._view.action(self._adviser.predict(features, allowed))


def predictor_of(folder: Path) -> Predictor:
    """It is made again once the run has been resumed or loaded anew, and in a forked process."""
    try:
        stat = (folder / "policy.safetensors").stat()
        version = (stat.st_ino, stat.st_mtime_ns, stat.st_size, os.getpid())
    except OSError:
        version = None
    return _cached(folder, origin_of(folder), version)


@lru_cache(maxsize=8)
def _cached(folder: Path, origin: Origin, _version: object) -> Predictor:
    return Predictor(folder, origin)
