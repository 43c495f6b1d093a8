"""pymdptoolbox's arrays `(P, R)`, dense or sparse, in the shape of Gymnasium's `P`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# A NumPy array, or one of SciPy's sparse ones in rows.
Matrix: TypeAlias = Any
Row: TypeAlias = tuple[float, int, float]


def is_arrays(given: object) -> bool:
    """Whether it is `(P, R)`, and not the `P` of two states."""
    if not isinstance(given, tuple | list) or len(given) != 2:
        return False
    first = given[0]
    if isinstance(first, list | tuple) and first:
        return isinstance(given, tuple) or hasattr(first[0], "shape")
    return hasattr(first, "shape")


def nested(transitions: Any, rewards: Any) -> list[list[list[Row]]]:  # noqa: ANN401
    """By state and action, each probability that is not 0, with its next state and reward."""
    matrices = _by_action(transitions, "P")
    shape = _shape(matrices)
    if len(shape) != 3 or shape[1] != shape[2]:
        fix = "give it by action, state and next state"
        if len(shape) == 3 and shape[0] == shape[2]:
            fix += ", as np.transpose(P, (1, 0, 2)) is"
        raise ValueError(f"`P` has the shape {shape}; {fix}")
    action_count, state_count, _ = shape
    rewards = _rewards(rewards, state_count, action_count)
    table: list[list[list[Row]]] = [[[] for _ in matrices] for _ in range(state_count)]
    for action, matrix in enumerate(matrices):
        states, nexts = matrix.nonzero()
        chances = _at(matrix, states, nexts).tolist()
        paid = _at(rewards[action], states, nexts).tolist()
        for state, chance, to, reward in zip(states, chances, nexts.tolist(), paid, strict=True):
            table[state][action].append((chance, to, reward))
    return table


def _rewards(given: Any, states: int, actions: int) -> list[Matrix]:  # noqa: ANN401
    """For each action, a matrix by state and next state."""
    parts = _by_action(given, "R")
    shape = _shape(parts)
    if shape == (actions, states, states):
        return parts
    if shape not in [(states,), (states, 1), (states, actions)]:
        raise ValueError(
            f"`R` has the shape {shape}; give it by state {(states,)}, by state and action "
            f"{(states, actions)}, or by action, state and next state {(actions, states, states)}"
        )
    by_pair = np.broadcast_to(np.reshape(parts, (states, -1)), (states, actions))
    return [np.broadcast_to(column[:, None], (states, states)) for column in by_pair.T]


def _by_action(given: Any, name: str) -> list[Matrix]:  # noqa: ANN401
    """Its parts along the first axis. Those that are sparse stay so."""
    if hasattr(given, "toarray"):
        given = given.toarray()
    if isinstance(given, np.matrix):
        given = np.asarray(given)
    try:
        parts = [
            part.tocsr() if hasattr(part, "tocsr") else np.asarray(part, float) for part in given
        ]
    except (TypeError, ValueError):
        parts = []
    if len({part.shape for part in parts}) != 1:
        raise ValueError(f"`{name}` is no array of numbers; give one whose rows are alike in size")
    return parts


def _shape(parts: list[Matrix]) -> tuple[int, ...]:
    return (len(parts), *parts[0].shape)


def _at(matrix: Matrix, rows: NDArray[Any], columns: NDArray[Any]) -> NDArray[np.float64]:
    # SciPy answers an empty index with a sparse matrix.
    return np.asarray(matrix[rows, columns] if rows.size else [], float).ravel()
