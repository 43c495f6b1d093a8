"""Every setting of a config with every seed, here or on Ray."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _native
from ._environments import Environment
from ._notes import result_of, warn_of_training
from ._origins import remember
from ._results import Sweep, Trial
from ._settings import Pathlike, count
from ._training import Config, Learner, configured

_KIND_UNUSED = "`learner.kind` has no effect"


def sweep(
    config: Config,
    *,
    env: Environment | None = None,
    learner: Learner | None = None,
    settings: Mapping[str, Any] | None = None,
    out: Pathlike | None = None,
    threads: int | None = None,
    ray: bool = False,
) -> Sweep:
    """Trains each trial of a config's `[sweep]` table that has not finished.

    With `ray`, they train on the cluster of `ray.init`, and their folders are brought here. A trial
    that fails has the status `failed`, and does not stop the rest; but an exception in a class or
    an environment of yours does, and is raised. Classes can also stand in a grid of `learner.kind`.
    """
    threads = None if threads is None else count("threads", threads)
    with configured(config, env, learner, settings, out) as (recipe, extensions):
        if extensions.calls_python():
            if ray:
                raise ValueError(
                    "only a trial's files travel to Ray, and they hold no code; "
                    "sweep a Python learner or a stepped environment without ray=True"
                )
            # Threads that take turns with the GIL are slower than one.
            threads = 1 if threads is None else threads
        if ray:
            from ._cluster import train_on_ray

            report = result_of(_native.sweep(recipe, out, threads, True, extensions)[0])
            waiting = [trial for trial in report["trials"] if trial["status"] == "waiting"]
            train_on_ray(waiting, memory_mb=report["memory_mb"] / report["at_once"])
            # Once all have finished, this draws the sweep's curves.
            report["notes"] = result_of(_native.sweep(recipe, out, threads, True, extensions)[0])[
                "notes"
            ]
        else:
            report = result_of(_native.sweep(recipe, out, threads, False, extensions)[0])
    remember(report["sweep"], extensions.origin())
    report["notes"] += sorted(extensions.notes)
    if isinstance(learner, type) and any(
        learner.__name__ in trial["setting"] for trial in report["trials"]
    ):
        # The grid names the class, so giving it has had an effect.
        report["notes"] = [each for each in report["notes"] if not each.startswith(_KIND_UNUSED)]
    warn_of_training(report["notes"])
    trials = [Trial._of(trial, run=Path(trial["run"])) for trial in report["trials"]]
    return Sweep._of(
        report,
        _summary(report["sweep"], trials),
        path=Path(report["sweep"]).absolute(),
        trials=trials,
    )


def _summary(folder: str, trials: list[Trial]) -> str:
    counts = Counter(trial.status for trial in trials)
    lines = [f"{folder}: " + ", ".join(f"{number} {status}" for status, number in counts.items())]
    lines += [f"{each.setting}, seed {each.seed}: {each.error}" for each in trials if each.error]
    return "\n".join(lines)
