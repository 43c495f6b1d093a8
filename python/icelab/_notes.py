"""The lab's notes as warnings, which are to Python what stderr is to the command."""

import inspect
import warnings
from collections.abc import Iterable

_LIBRARIES = ("icelab", "gymnasium", "pettingzoo", "contextlib")


def warn(notes: Iterable[str]) -> None:
    """Blames the user's own line, for which Python shows each note once."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in _LIBRARIES:
        frame = frame.f_back
        level += 1
    for note in notes:
        warnings.warn(note, stacklevel=level)


def warn_of_training(notes: Iterable[str]) -> None:
    """Nobody asked for a run's plot, so what that lacks is left to the result's `notes`."""
    warn(note for note in notes if not note.startswith("the plot "))
