"""A run's folder, as arrays."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from . import _native
from ._notes import result_of, warn_of_training
from ._results import with_notes
from ._settings import Pathlike, name_of


@dataclass(frozen=True)
class Run:
    """A run. It goes wherever an agent, an environment or a config is named."""

    path: Path
    report: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    """What `icelab train --json` prints, if the run was trained just now."""
    _text: str = field(default="", repr=False, compare=False)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return self._text or repr(self)

    def _repr_png_(self) -> bytes | None:
        picture = self.path / "curve.png"
        return picture.read_bytes() if picture.is_file() else None

    @property
    def notes(self) -> list[str]:
        """What training had to say, if the run was trained just now."""
        return list((self.report or {}).get("notes", []))

    @property
    def config(self) -> dict[str, Any]:
        """Every setting, resolved."""
        return tomllib.loads((self.path / "config.toml").read_text(encoding="utf-8-sig"))

    @property
    def curve(self) -> dict[str, NDArray[np.float64]]:
        """The columns of curve.csv."""
        return dict(_native.curves(self.path, False))

    @property
    def evaluations(self) -> dict[str, NDArray[np.float64]]:
        """The columns of eval.csv."""
        return dict(_native.curves(self.path, True))

    @property
    def policy(self) -> dict[str, NDArray[Any]]:
        """The learned arrays: `keys` and `values` of a table, or `indices` and `weights`."""
        name = name_of(self, "a run")
        # The lab checks the file's version and checksum.
        _native.Adviser(name, name)
        return load_file(self.path / "policy.safetensors")


def trained(told: tuple[str, str]) -> Run:
    report = result_of(told[0])
    run = Run(Path(report["run"]).absolute(), report, with_notes(told[1], report))
    warn_of_training(run.notes)
    return run


def load(run: Pathlike) -> Run:
    """Opens a run's folder."""
    path = Path(name_of(run, "a run"))
    if not (path / "config.toml").is_file():
        raise FileNotFoundError(f"{path} has no config.toml; name a folder that training made")
    _native.Session(os.path.abspath(path))
    return Run(path.absolute())
