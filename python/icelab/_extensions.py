"""What the user's own code adds to the lab for one call: learners, an environment, evaluations."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeAlias

import numpy as np

from ._environments import Opened
from ._instance import Instance
from ._interpreter import Interpreter
from ._learner import LearnerClass
from ._origins import Origin, config_in, folder_in, holds_a_table, is_renumbered, origin_of
from ._spaces import Form
from ._stepped import Identity, Pool, Stepped
from ._views import Features, SpaceView, View

# From an observation to its value.
EvaluationFunction: TypeAlias = Callable[[Any], float]


class Extensions:
    """The native module reads `learners` and `evaluation_functions`, and calls the two below them."""

    def __init__(self) -> None:
        self.learners: list[LearnerClass] = []
        self.evaluation_functions: dict[str, Callable[[Features], float]] = {}
        self.table: Interpreter | None = None
        self.stepped: list[Stepped] = []
        # The latest that the lab has asked for.
        self.pool: Pool | None = None
        self.instance: Instance | None = None
        self.notes: set[str] = set()
        self._pools: list[Pool] = []
        self._unsaved: list[Instance] = []
        self._namesakes: set[str] = set()

    def open_stepped(self, identity: Identity) -> Pool:
        source = next((each for each in self.stepped if each._identity == identity), None)
        self.pool = next((each for each in self._pools if each._identity == identity), None)
        if self.pool is None:
            self.pool = Pool(identity, source)
            self._pools.append(self.pool)
        return self.pool

    def build_learner(
        self,
        name: str,
        values_as_toml: str,
        seed: int,
        form: Form,
        action_count: int,
    ) -> Instance:
        view: View
        shape, bounds, _ = form
        if self.pool and (shape, bounds) == ([len(bounds)], self.pool.bounds):
            view = self.pool.view
        elif self.table and not shape:
            view = self.table
        else:
            view = SpaceView.of_the_lab(form, action_count)
        kind = next(each for each in self.learners if each.name == name)
        most_states = math.prod(int(min(high - low, 2**31)) + 1 for low, high in bounds[:64])
        instance = Instance(kind, values_as_toml, seed, view, most_states, self.notes)
        if not kind.can_save:
            self._unsaved.append(instance)
        self.instance = instance
        return instance

    def add_class(self, given: object) -> str:
        """Gives its `learner.kind`."""
        kind = LearnerClass(given)
        known = next((each for each in self.learners if each.name == kind.name), None)
        if known is None:
            self.learners.append(kind)
        elif known.cls is not kind.cls:
            raise ValueError(f"two classes are called `{kind.name}`; rename one")
        return kind.name

    def add_environment(self, opened: Opened) -> None:
        if opened.table:
            self.table = Interpreter(opened.table)
        elif opened.stepped:
            self.stepped.append(opened.stepped)
        elif opened.spec and (folder := folder_in(opened.spec)):
            self.add_environment_of(origin_of(folder))

    def add_environment_of(self, origin: Origin) -> None:
        self.table = origin.table or self.table
        if origin.stepped:
            self.stepped.append(origin.stepped)

    def add_classes_of(self, origin: Origin) -> None:
        """To train with. A class that has been given wins over one of its name."""
        taken = {each.name for each in self.learners}
        self.learners += [each for each in origin.learners if each.name not in taken]

    def add_runs(self, agents: Iterable[str]) -> None:
        """What it takes to play those agents that are runs or sweeps."""
        for folder in filter(None, map(folder_in, agents)):
            origin = origin_of(folder)
            if origin.stepped:
                self.stepped.append(origin.stepped)
            for kind in origin.learners:
                if _plays_by_class(folder, origin, kind):
                    self._add_player(kind)
                    # A class sees states as it did in training.
                    self.table = origin.table if origin.has_env else self.table

    def _add_player(self, kind: LearnerClass) -> None:
        """One class must not play for another of its name, as after a change in a notebook."""
        if any(each.name == kind.name and each.cls is not kind.cls for each in self.learners):
            self._namesakes.add(kind.name)
        self.learners = [each for each in self.learners if each.name != kind.name]
        if kind.name not in self._namesakes:
            self.learners.append(kind)

    def add_evaluation_function(
        self, name: str, function: EvaluationFunction, view: Callable[[], View]
    ) -> None:
        def evaluate(features: Features) -> float:
            value = function(view().observation(features))
            if not hasattr(value, "__float__") or np.ndim(value) > 0:
                raise TypeError(f"`{name}` returned {value!r:.100}; return a number")
            return float(value)

        self.evaluation_functions[name] = evaluate

    def origin(self) -> Origin:
        """That of a run which is trained with these."""
        return Origin(tuple(self.learners), self.table, next(iter(self.stepped), None), True)

    def calls_python(self) -> bool:
        return bool(self.learners or self.stepped or self.evaluation_functions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _: TracebackType | None) -> None:
        for pool in self._pools:
            pool.close()
        for instance in self._unsaved:
            instance.release()
        if isinstance(error, ValueError):
            self._explain(error)

    def _explain(self, error: ValueError) -> None:
        """Adds what only Python knows to the lab's refusals."""
        message = str(error)
        if self.pool and not self.pool.is_discrete and "cannot train on `gymnasium`" in message:
            raise ValueError(
                f"the observations of {self.pool.name} are real-valued, and a Q-table needs "
                "discrete states; put them into bins, as gymnasium.wrappers.DiscretizeObservation "
                "does, or train `linear-sarsa`, `dqn`, `ppo`, `reinforce` or a class of your own"
            ) from None
        if self.learners and "is not a legal move" in message:
            error.add_note("in a game, `act` must return an action whose entry in `mask` is 1")
        for name in self._namesakes:
            if f"needs the learner `{name}`" in message:
                error.add_note(
                    f"these runs were trained with different classes called `{name}`; "
                    "load them all with one that can play each"
                )


def _plays_by_class(folder: Path, origin: Origin, kind: LearnerClass) -> bool:
    """Otherwise the run's table plays."""
    if not origin.has_env and is_renumbered(config_in(folder).get("env", {})):
        return False
    return kind.can_save or not holds_a_table(folder)
