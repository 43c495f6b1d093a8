"""What a class's `state()` gives, as the arrays that a run can hold."""

import json
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Arrays: TypeAlias = dict[str, NDArray[Any]]

# The array that holds JSON about the others.
HEADER = "icelab.python"
# A run holds numbers of 32 and 64 bits, and bytes.
WIDER = {
    "bool": "uint8",
    "int8": "int32",
    "int16": "int32",
    "uint16": "uint32",
    "float16": "float32",
}
HELD = ("float64", "float32", "int64", "uint64", "int32", "uint32", "uint8")


def packed(state: object, who: str, **header: object) -> Arrays:
    fix = 'return a dict of NumPy arrays of numbers, such as {"q": self.q}'
    if not isinstance(state, Mapping):
        raise TypeError(f"`{who}` returned {state!r:.60}; {fix}")
    arrays: Arrays = {}
    narrower = {}
    for name, value in state.items():
        if not isinstance(name, str) or name in (HEADER, "__metadata__"):
            raise TypeError(f"`{who}` has the key {name!r:.60}, which cannot name an array; {fix}")
        try:
            array = np.asarray(value)
        except ValueError:
            array = np.asarray(None)
        dtype = array.dtype.name
        if dtype in WIDER:
            narrower[name] = dtype
        elif dtype not in HELD:
            raise TypeError(f"`{who}` has {value!r:.60} under {name!r}; {fix}")
        arrays[name] = array.astype(WIDER.get(dtype, dtype), order="C")
    text = json.dumps({"dtypes": narrower, **header}, sort_keys=True)
    return arrays | {HEADER: np.frombuffer(text.encode(), np.uint8)}


def header_of(arrays: Arrays) -> dict[str, Any]:
    header: dict[str, Any] = json.loads(arrays[HEADER].tobytes()) if HEADER in arrays else {}
    return header


def unpacked(arrays: Arrays) -> Arrays:
    narrower = header_of(arrays).get("dtypes", {})
    return {
        name: array.astype(narrower[name]) if narrower.get(name) in WIDER else array
        for name, array in arrays.items()
        if name != HEADER
    }
