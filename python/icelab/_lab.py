"""Judging, solving and plotting."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

from . import _native
from ._agent import Agent
from ._environments import Environment, opened
from ._extensions import EvaluationFunction, Extensions
from ._notes import result_of, warn
from ._origins import folder_in, origin_of
from ._registry import CATALOG
from ._results import Comparison, Evaluation, Pair, Solution
from ._settings import Named, Pathlike, count, listed, name_of, spec
from ._stepped import KIND
from ._views import Features, Function, Mask, SpaceView, View

Entrant: TypeAlias = Pathlike | Named | Function
_Sweeps: TypeAlias = int | Literal["all"]

_VALUE = re.compile(r'[:,]value="?([^,"]+)')


class _Entrants:
    """Gives each agent the name by which the lab will know it."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.functions: dict[str, Function] = {}
        self.evaluation_functions: dict[str, EvaluationFunction] = {}
        self._taken = {agent["name"] for agent in CATALOG["agents"]}

    def enter(self, agent: Entrant, label: str | None = None) -> str:
        if isinstance(agent, type):
            raise TypeError(
                f"`{agent.__name__}` is a class, which has learned nothing; "
                f"give the run of icelab.train(env=..., learner={agent.__name__})"
            )
        if callable(agent):
            return self._enter_function(agent, label)
        if isinstance(agent, Agent) and agent._value is not None:
            name = self._enter_search(agent, agent._value)
        else:
            name = name_of(agent, "an agent")
            self.names.append(name)
        return name if label is None else spec(name, {"label": label})

    def _enter_function(self, function: Function, label: str | None) -> str:
        name: str = label or getattr(function, "__name__", type(function).__name__)
        while name in self._taken or Path(name).exists():
            name += "'"
        self._taken.add(name)
        self.functions[name] = function
        return name

    def _enter_search(self, agent: Agent, function: EvaluationFunction) -> str:
        name = agent._value_name()
        while self.evaluation_functions.get(name, function) is not function:
            name += "_"
        self.evaluation_functions[name] = function
        return agent._spec_with(name)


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
    threads = None if threads is None else count("threads", threads)
    with opened(env, has_opponent=vs is not None) as environment, Extensions() as extensions:
        extensions.add_environment(environment)
        table = extensions.table if environment.table else None
        extensions.add_runs(entrants.names)

        # Only once the lab calls a function is it known which environment the runs share.
        @cache
        def view() -> View:
            if extensions.pool:
                return extensions.pool.view
            if table:
                return table
            session = _native.Session(environment.spec or _first_run(entrants.names))
            return SpaceView.of_the_lab(session.form, len(session.action_names))

        for name, function in entrants.evaluation_functions.items():
            extensions.add_evaluation_function(name, function, view)
        functions = entrants.functions
        yield {
            "env": environment.spec,
            "vs": opponent,
            "episodes": count("episodes", episodes),
            "seed": count("seed", seed),
            # Python code may keep state, so it sees one episode after another.
            "threads": 1 if functions or extensions.calls_python() else threads,
            "functions": {name: _asking(name, each, view) for name, each in functions.items()},
            "extensions": extensions,
        }


def _first_run(agents: list[str]) -> str:
    """As an agent, or as a search's `value`."""
    named = (name for agent in agents for name in [agent, *_VALUE.findall(agent)])
    return os.path.abspath(next(filter(None, map(folder_in, named))))


def _asking(name: str, function: Function, view: Callable[[], View]) -> Function:
    def ask(features: Features, mask: Mask) -> int:
        seen = view()
        return seen.number(function(seen.observation(features), seen.mask(mask)), name)

    return ask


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
        if data["notes"] and contest["env"] and not data["env"].startswith(KIND):
            warn(_native.Session(contest["env"]).notes)
    each = zip(data["agents"], returns, strict=True)
    return Comparison._of(
        data,
        table,
        agents=[Evaluation._of(agent, returns=own) for agent, own in each],
        pairs=[Pair._of(pair) for pair in data["pairs"]],
    )


def solve(
    env: Environment,
    *,
    gamma: float | None = None,
    policy: Pathlike | Named | None = None,
    method: Literal["value-iteration", "policy-iteration"] | None = None,
    sweeps: _Sweeps | Sequence[_Sweeps] = (),
    in_place: bool = False,
    values: bool = False,
    out: Pathlike | None = None,
) -> Solution:
    """The exact optimum of an environment, an agent's exact value, or who wins a game.

    The keywords are the flags of `icelab solve`.
    """
    agent = None if policy is None else name_of(policy, "an agent")
    counts = sweeps if isinstance(sweeps, Iterable) and not isinstance(sweeps, str) else [sweeps]
    question = {
        "gamma": gamma,
        "policy": agent,
        "method": method,
        "sweeps": [None if each == "all" else count("sweeps", each) for each in counts],
        "in_place": in_place,
        "values": values,
        "out": out,
    }
    with opened(env, needs_table=True) as environment, Extensions() as extensions:
        if environment.stepped:
            raise TypeError(f"{env!r} is stepped, and only a transition table `P` can be solved")
        extensions.add_runs([agent] if agent else [])
        name = name_of(environment.spec, "an environment")
        solution = Solution._told(_native.solve(name, question, extensions))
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
    by: str | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    xlim: tuple[float, float] | None = None,
    ylim: tuple[float, float] | None = None,
) -> Path:
    """Draws the learning curves of runs or sweeps into a PNG or an SVG, or writes them as CSV."""
    axes = {"by": by, "xlabel": xlabel, "ylabel": ylabel, "xlim": xlim, "ylim": ylim}
    with Extensions() as extensions:
        # A baseline is played in the runs' environment.
        for run in listed(runs):
            extensions.add_environment_of(origin_of(Path(run)))
        warn(_native.plot(listed(runs), out, x, y, labels, title, axes, extensions))
    return Path(out)
