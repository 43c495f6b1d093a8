"""The code behind the runs that this process has trained or loaded. A run's folder holds none."""

import csv
import io
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from ._interpreter import Interpreter
from ._learner import LearnerClass
from ._stepped import Stepped


@dataclass(frozen=True, eq=False)
class Origin:
    learners: tuple[LearnerClass, ...] = ()
    table: Interpreter | None = None
    stepped: Stepped | None = None
    # Whether the environment has been given, if only as one of the lab's.
    has_env: bool = False


UNKNOWN = Origin()
_BY_FOLDER: dict[Path, Origin] = {}


def remember(folder: str | os.PathLike[str], origin: Origin) -> None:
    _BY_FOLDER[Path(folder).resolve()] = origin


def origin_of(folder: Path) -> Origin:
    """A trial has that of its sweep, and `best` that of its run."""
    resolved = folder.resolve()
    known = (_BY_FOLDER[each] for each in (resolved, *resolved.parents) if each in _BY_FOLDER)
    return next(known, UNKNOWN)


def folder_in(spec: str) -> Path | None:
    """The run or the sweep that an agent, an environment or a config names, if any."""
    for name in (spec, spec.rpartition(":label=")[0]):
        if os.path.isfile(name) and os.path.basename(name) == "config.toml":
            return Path(name).parent
        if os.path.isdir(name):
            return Path(name)
    return None


def config_in(folder: Path) -> dict[str, Any]:
    """Of a run, or of some trial of a sweep; empty if there is none to read. The lab says why."""
    try:
        file = folder / "config.toml"
        if not file.is_file():
            file = next(folder.glob("*/*/config.toml"), file)
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def holds_a_table(folder: Path) -> bool:
    """Whether a class's policy was copied into one."""
    for file in folder.rglob("policy.safetensors"):
        try:
            with safe_open(file, "numpy") as arrays:
                if "table.keys" in arrays.keys():  # noqa: SIM118
                    return True
        except (OSError, SafetensorError):
            continue
    return False


def is_renumbered(env: Mapping[str, Any]) -> bool:
    """Whether a config's `[env]` is a table whose states or actions are not the lab's numbers."""
    if env.get("kind") != "table":
        return False
    rows = list(csv.reader(io.StringIO(env.get("transitions", ""))))[1:]
    states = {name for row in rows for name in (row[0], row[2])}
    actions = {row[1] for row in rows}
    are_numbers = all(name.isdecimal() and int(name) < 2**30 for name in states)
    return not are_numbers or actions != {str(number) for number in range(len(actions))}
