"""Training a run, and what a sweep shares with that."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from . import _native
from ._environments import Environment, opened
from ._extensions import Extensions
from ._instance import ADD_STATE
from ._origins import config_in, folder_in, is_renumbered, origin_of, remember
from ._results import Progress
from ._run import Run, load, trained
from ._settings import Pathlike, changes, count, name_of
from ._stepped import GIVE_IT_AGAIN

Config: TypeAlias = Pathlike | Mapping[str, Any]
# A class with `act` and `learn`, or the name of one of the lab's.
Learner: TypeAlias = type | str
Recipe: TypeAlias = tuple[str | None, str, str | None, list[str]]

# An environment's default suits a policy in Rust. In Python it would take far longer than training.
CLASS_EVAL_EPISODES = 20


@contextmanager
def configured(
    config: Config | None,
    env: Environment | None,
    learner: Learner | None,
    settings: Mapping[str, Any] | None,
    out: Pathlike | None,
) -> Iterator[tuple[Recipe, Extensions]]:
    """A preset or a file, or else TOML; an environment in place of its own; and changes."""
    extensions = Extensions()
    assignments = changes(_with_names(settings or {}, extensions))
    if learner is not None:
        kind = learner if isinstance(learner, str) else extensions.add_class(learner)
        [chosen] = changes({"learner.kind": kind})
        if any(each.startswith("learner.kind=") and each != chosen for each in assignments):
            raise ValueError("`learner=` and the setting `learner.kind` differ; give only one")
        assignments.insert(0, chosen)
    if config is None:
        config = {"learner.kind": "q-learning"}
    if isinstance(config, Mapping):
        source, text = None, "\n".join(changes(_with_names(config, extensions)))
        if extensions.learners and not re.search(r"(?im)^eval\.episodes=", text):
            text += f"\neval.episodes={CLASS_EVAL_EPISODES}"
    else:
        source, text = name_of(config, "a config"), ""
        if folder := folder_in(source):
            extensions.add_classes_of(origin_of(folder))
            if env is None:
                extensions.add_environment_of(origin_of(folder))
    has_opponent = any("train.opponent=" in each for each in [text, *assignments])
    is_new = out is not None and _is_empty(out)
    with opened(env, has_opponent) as environment, extensions:
        extensions.add_environment(environment)
        try:
            yield (source, text, environment.spec, assignments), extensions
        finally:
            # So that a run which was stopped can be resumed.
            if out is not None and is_new and not _is_empty(out):
                remember(out, extensions.origin())


def _is_empty(folder: Pathlike) -> bool:
    return not os.path.isdir(folder) or not os.listdir(folder)


def _with_names(value: Any, extensions: Extensions, key: str = "") -> Any:  # noqa: ANN401
    """A class stands for its name, wherever `learner.kind` is given."""
    if isinstance(value, Mapping):
        return {
            name: _with_names(item, extensions, f"{key}.{name}") for name, item in value.items()
        }
    if not key.endswith(".learner.kind"):
        return value
    if isinstance(value, list | tuple):
        return [_with_names(item, extensions, key) for item in value]
    return extensions.add_class(value) if isinstance(value, type) else value


def _reporter(on_progress: Callable[[Progress], object] | None) -> Callable[[str], object] | None:
    return on_progress and (lambda text: on_progress(Progress._of(json.loads(text))))


def train(
    config: Config | None = None,
    *,
    env: Environment | None = None,
    learner: Learner | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: Pathlike | None = None,
    threads: int = 1,
    on_progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Trains from a preset, a file or a dict; by default Q-learning, which needs an `env`.

    `env` and `learner` replace the config's, and `settings` single keys, as in
    `{"train.episodes": 500}`. A `learner` is a name, or a class with `act` and `learn`.
    Ctrl-C saves the run before it raises KeyboardInterrupt.
    """
    if seed is not None:
        settings = {**(settings or {}), "seed": count("seed", seed)}
    threads = count("threads", threads)
    with configured(config, env, learner, settings, out) as (recipe, extensions):
        told = _native.train(recipe, out, None, threads, _reporter(on_progress), extensions)
        return trained(told, extensions.origin(), extensions.notes)


def resume(
    run: Pathlike,
    *,
    env: Environment | None = None,
    learner: type | None = None,
    settings: Mapping[str, Any] | None = None,
    threads: int = 1,
    on_progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Goes on from a run's last checkpoint. `settings` can raise its budget.

    `env` and `learner` are as for `load`: a run's own again, in a process that did not train it.
    """
    if env is not None or learner is not None:
        load(run, env=env, learner=learner)
    recipe = (None, "", None, changes(settings or {}))
    threads = count("threads", threads)
    folder = Path(name_of(run, "a run"))
    origin = origin_of(folder)
    _check_resumable(folder)
    with Extensions() as extensions:
        extensions.add_classes_of(origin)
        extensions.add_environment_of(origin)
        told = _native.train(recipe, None, run, threads, _reporter(on_progress), extensions)
        return trained(told, origin, extensions.notes)


def _check_resumable(folder: Path) -> None:
    origin = origin_of(folder)
    config = config_in(folder) if origin.learners else {}
    for kind in origin.learners:
        if kind.name != config.get("learner", {}).get("kind"):
            continue
        if not kind.can_save:
            raise ValueError(f"`{kind.cls.__name__}` saved nothing to go on from; {ADD_STATE}")
        if not origin.has_env and is_renumbered(config["env"]):
            raise ValueError(
                f"`{kind.cls.__name__}` must see the table's states as it did; {GIVE_IT_AGAIN}"
            )
