"""The lab's notes as warnings, which are to Python what stderr is to the command."""

import inspect
import json
import os
import re
import tempfile
import warnings
from collections.abc import Iterable
from typing import Any

_LIBRARIES = ("icelab", "gymnasium", "pettingzoo", "contextlib")
# How the name begins of a temporary folder in which a table is handed to the lab.
TABLE_FOLDER = "icelab-table-"
# How a note begins on a table that holds frequencies for probabilities.
ESTIMATED = "the table of its policy"


def result_of(text: str) -> dict[str, Any]:
    """A result's JSON. Its notes name no temporary folder, which would differ at every call."""
    result: dict[str, Any] = json.loads(text)
    result["notes"] = [_without_folder(note) for note in result.get("notes", [])]
    return result


def _without_folder(note: str) -> str:
    folder = re.escape(os.path.join(tempfile.gettempdir(), TABLE_FOLDER))
    return re.sub(folder + r"\w+.", "", note)


def warn(notes: Iterable[str]) -> None:
    """Blames the user's own line, for which Python shows each note once."""
    frame = inspect.currentframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in _LIBRARIES:
        frame = frame.f_back
        level += 1
    for note in notes:
        warnings.warn(_without_folder(note), stacklevel=level)


def warn_of_training(notes: Iterable[str]) -> None:
    """Nobody asked for a run's plot or its table, so what those lack is left to its `notes`."""
    warn(note for note in notes if not note.startswith(("the plot ", ESTIMATED)))
