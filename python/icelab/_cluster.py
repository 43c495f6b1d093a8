"""Trials on Ray. A trial's folder travels to a worker and back, so no disk is shared."""

import math
import os
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from . import _native

try:
    import ray
except ImportError as error:
    raise ImportError("sweeps on Ray need it installed: pip install './python[ray]'") from error

Files: TypeAlias = dict[str, bytes]

# How often a trial is begun again after its worker has died.
RETRIES = 5
RESULT_FILE = "result.json"


def _names(folder: Path) -> set[str]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.name[0] != ".")
    return {file.relative_to(folder).as_posix() for file in files}


def _pack(folder: Path) -> Files:
    return {name: (folder / name).read_bytes() for name in sorted(_names(folder))}


def _unpack(files: Files, folder: Path) -> None:
    """The result marks a trial as finished, so it comes last, and each file whole."""
    for name in sorted(files, key=lambda name: name == RESULT_FILE):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".partial-{os.getpid()}")
        with partial.open("wb") as file:
            file.write(files[name])
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)


def _train(files: Files) -> Files | str:
    """Gives the trained folder, or why the lab refused."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _unpack(files, folder)
        try:
            _native.train_trial(folder)
        except (ValueError, RuntimeError, OSError, MemoryError) as error:
            return str(error).replace(name + os.sep, "")
        return _pack(folder)


def train_on_ray(trials: list[dict[str, Any]], memory_mb: float) -> None:
    """Trains prepared trials of `memory_mb` at most, and sets the `status` and `error` of each."""
    if not trials:
        return
    # Ray does not count an out-of-memory kill against `max_retries`, and would retry it for ever.
    task = ray.remote(num_cpus=1, memory=_request(memory_mb), max_retries=0)(_train)
    running: dict[Any, tuple[dict[str, Any], int]] = {}

    def begin(trial: dict[str, Any], retries: int) -> None:
        running[task.remote(_pack(Path(trial["run"])))] = (trial, retries)

    try:
        for trial in trials:
            begin(trial, RETRIES)
        while running:
            [ended], _ = ray.wait(list(running))
            trial, retries = running.pop(ended)
            try:
                outcome = ray.get(ended)
            except (ray.exceptions.RayTaskError, ray.exceptions.TaskCancelledError) as error:
                outcome = str(error)
            except ray.exceptions.RayError as error:
                if retries > 0:
                    begin(trial, retries - 1)
                    continue
                outcome = f"its worker died {RETRIES + 1} times; the last: {error}"
            if isinstance(outcome, str):
                trial.update(status="failed", error=outcome)
            else:
                _store(outcome, Path(trial["run"]))
                trial.update(status="trained")
    finally:
        for reference in running:
            ray.cancel(reference, force=True)


def _request(memory_mb: float) -> int:
    """In bytes, and no more than the largest node has, since Ray would wait for a larger one."""
    if not ray.is_initialized():
        ray.init()
    known = ray.nodes()  # type: ignore[no-untyped-call]
    nodes = [node["Resources"] for node in known if node["Alive"]]
    sizes = [node.get("memory", 0) for node in nodes if node.get("CPU", 0) >= 1]
    return int(min(memory_mb * 2**20, max(sizes, default=math.inf)))


def _store(files: Files, folder: Path) -> None:
    stale = _names(folder) - files.keys()
    _unpack(files, folder)
    for name in stale:
        (folder / name).unlink()
