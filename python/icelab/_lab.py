"""Training, judging and solving."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypeAlias

from . import _native
from ._environments import Environment, opened
from ._foreign import Function, Interpreter
from ._notes import result_of, warn
from ._registry import CATALOG
from ._results import Comparison, Evaluation, Pair, Progress, Solution
from ._run import Run, trained
from ._settings import Named, Pathlike, changes, count, listed, name_of, spec

Config: TypeAlias = Pathlike | Mapping[str, Any]
Entrant: TypeAlias = Pathlike | Named | Function


@contextmanager
def configured(
    config: Config | None, env: Environment | None, settings: Mapping[str, Any] | None
) -> Iterator[tuple[str | None, str, str | None, list[str]]]:
    """A preset or a file, or else TOML; an environment in place of its own; and changes."""
    if config is None:
        config = {"learner.kind": "q-learning"}
    if isinstance(config, Mapping):
        source, text = None, "\n".join(changes(config))
    else:
        source, text = name_of(config, "a config"), ""
    assignments = changes(settings or {})
    has_opponent = any("train.opponent=" in each for each in [text, *assignments])
    with opened(env, has_opponent) as (name, _):
        yield source, text, name, assignments


def _reporter(on_progress: Callable[[Progress], object] | None) -> Callable[[str], object] | None:
    return on_progress and (lambda text: on_progress(Progress._of(json.loads(text))))


def train(
    config: Config | None = None,
    *,
    env: Environment | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: Pathlike | None = None,
    threads: int = 1,
    on_progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Trains from a preset, a file or a dict; by default Q-learning, which needs an `env`.

    `env` replaces the config's, and `settings` single keys, as in `{"train.episodes": 500}`.
    Ctrl-C saves the run before it raises KeyboardInterrupt.
    """
    if seed is not None:
        settings = {**(settings or {}), "seed": count("seed", seed)}
    with configured(config, env, settings) as recipe:
        threads = count("threads", threads)
        return trained(_native.train(recipe, out, None, threads, _reporter(on_progress)))


def resume(
    run: Pathlike,
    *,
    settings: Mapping[str, Any] | None = None,
    threads: int = 1,
    on_progress: Callable[[Progress], object] | None = None,
) -> Run:
    """Goes on from a run's last checkpoint. `settings` can raise its budget."""
    recipe, threads = (None, "", None, changes(settings or {})), count("threads", threads)
    return trained(_native.train(recipe, None, run, threads, _reporter(on_progress)))


class _Entrants:
    """Gives each agent the name by which the lab will know it."""

    def __init__(self) -> None:
        self.functions: dict[str, Function] = {}
        self._taken = {agent["name"] for agent in CATALOG["agents"]}

    def enter(self, agent: Entrant, label: str | None = None) -> str:
        if not callable(agent):
            name = name_of(agent, "an agent")
            return name if label is None else spec(name, {"label": label})
        name = label or getattr(agent, "__name__", type(agent).__name__)
        while name in self._taken or Path(name).exists():
            name += "'"
        self._taken.add(name)
        self.functions[name] = agent
        return name


@contextmanager
def _contest(
    entrants: _Entrants,
    env: Environment | None,
    vs: Entrant | None,
    episodes: int,
    seed: int,
    threads: int | None,
) -> Iterator[dict[str, Any]]:
    opponent = None if vs is None else entrants.enter(vs)
    with opened(env, has_opponent=vs is not None) as (name, table):
        functions = entrants.functions
        if functions and table:
            interpreter = Interpreter(table)
            functions = {label: interpreter.wrap(label, each) for label, each in functions.items()}
        yield {
            "env": name,
            "vs": opponent,
            "episodes": count("episodes", episodes),
            "seed": count("seed", seed),
            "threads": None if threads is None else count("threads", threads),
            "functions": functions,
        }


def evaluate(
    agent: Entrant,
    env: Environment | None = None,
    *,
    vs: Entrant | None = None,
    episodes: int = 1000,
    seed: int = 0,
    threads: int | None = None,
) -> Evaluation:
    """Measures a run, a built-in agent or a function `(observation, mask) -> action`."""
    entrants = _Entrants()
    name = entrants.enter(agent)
    with _contest(entrants, env, vs, episodes, seed, threads) as contest:
        told, returns = _native.evaluate(name, contest)
    evaluation = Evaluation._told(told, returns=returns)
    warn(evaluation.notes)
    return evaluation


def compare(
    agents: Sequence[Entrant] | Mapping[str, Entrant] | Pathlike,
    env: Environment | None = None,
    *,
    vs: Entrant | None = None,
    episodes: int = 1000,
    seed: int = 0,
    threads: int | None = None,
    chart: Pathlike | None = None,
) -> Comparison:
    """Plays agents on the same seeds; in a game without `vs`, each other. A dict labels them."""
    entrants = _Entrants()
    if isinstance(agents, Mapping):
        names = [entrants.enter(agent, label) for label, agent in agents.items()]
    else:
        names = [entrants.enter(agent) for agent in listed(agents)]
    with _contest(entrants, env, vs, episodes, seed, threads) as contest:
        (text, table), returns = _native.compare(names, contest, chart)
        data = result_of(text)
        # Its other notes say how to read its table, and are printed with that.
        if data["notes"] and contest["env"]:
            warn(_native.Session(contest["env"]).notes)
    each = zip(data["agents"], returns, strict=True)
    return Comparison._of(
        data,
        table,
        agents=[Evaluation._of(agent, returns=own) for agent, own in each],
        pairs=[Pair._of(pair) for pair in data["pairs"]],
    )


def solve(env: Environment) -> Solution:
    """The exact optimum of an environment, or who wins a game."""
    with opened(env) as (name, _):
        solution = Solution._told(_native.solve(name_of(name, "an environment")))
    warn(solution.notes)
    return solution


def plot(
    runs: Sequence[Pathlike] | Pathlike,
    out: Pathlike = "curve.png",
    *,
    x: Literal["episodes", "steps", "seconds"] = "episodes",
    y: str | None = None,
    labels: Sequence[str] = (),
    title: str | None = None,
) -> Path:
    """Draws the learning curves of runs or sweeps into a PNG or an SVG."""
    warn(_native.plot(listed(runs), out, x, y, labels, title))
    return Path(out)
