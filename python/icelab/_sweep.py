"""Every setting of a config with every seed, here or on Ray."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _native
from ._environments import Environment
from ._lab import Config, configured
from ._notes import result_of, warn_of_training
from ._results import Sweep, Trial
from ._settings import Pathlike, count


def sweep(
    config: Config,
    *,
    env: Environment | None = None,
    settings: Mapping[str, Any] | None = None,
    out: Pathlike | None = None,
    threads: int | None = None,
    ray: bool = False,
) -> Sweep:
    """Trains each trial of a config's `[sweep]` table that has not finished.

    With `ray`, they train on the cluster of `ray.init`, and their folders are brought here. A trial
    that fails has the status `failed`, and does not stop the rest.
    """
    threads = None if threads is None else count("threads", threads)
    with configured(config, env, settings) as recipe:
        if ray:
            from ._cluster import train_on_ray

            report = result_of(_native.sweep(recipe, out, threads, True)[0])
            waiting = [trial for trial in report["trials"] if trial["status"] == "waiting"]
            train_on_ray(waiting, memory_mb=report["memory_mb"] / report["at_once"])
            # Once all have finished, this draws the sweep's curves.
            report["notes"] = result_of(_native.sweep(recipe, out, threads, True)[0])["notes"]
        else:
            report = result_of(_native.sweep(recipe, out, threads, False)[0])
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
