"""Transition tables, in the forms in which Python programs have them."""

import json
from collections import namedtuple
from enum import Enum
from itertools import pairwise
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiDiscrete

import icelab

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*(max_steps|have a gap)")

Cell = namedtuple("Cell", "row column")
Room = Enum("Room", "HALL STAIRS ROOF")


def hall(states=(0, 1, 2), actions=(0, 1)):
    """Staying costs 1, and so does each of the two steps to the end."""
    stay, go = actions
    return {
        state: {stay: [(1.0, state, -1.0, False)], go: [(1.0, after, -1.0, after == states[2])]}
        for state, after in pairwise(states)
    }


def having(table, first, **attributes):
    class Own(gymnasium.Env):
        P = table

        def reset(self, *, seed=None, options=None):
            return first, {}

    env = Own()
    vars(env).update(attributes)
    return env


def best(env):
    return icelab.solve(env).optimal_return


@pytest.mark.parametrize(
    "table",
    [
        hall(),
        json.loads(json.dumps(hall())),
        [list(actions.values()) for actions in hall().values()],
        np.array([list(actions.values()) for actions in hall().values()]),
        {(s, a): ways for s, actions in hall().items() for a, ways in actions.items()},
        {s: {a: ways[0] for a, ways in actions.items()} for s, actions in hall().items()},
        {0: {0: [(1, 1, -1)]}, 1: {0: [(1, 2, -1)]}, 2: {}},
        {"P": {0: {0: [(1, 1, -1)]}, 1: {0: [(1, 2, -1)]}}, "terminal": [2]},
        {np.int8(0): {np.int64(0): [(np.float32(1), np.uint8(1), np.int16(-2), np.True_)]}},
        hall(("P", "Q", "R"), ("stay", "go on")),
        SimpleNamespace(P=hall(), isd=[1, 0, 0]),
    ],
)
def test_a_table_is_read_as_it_comes(table):
    assert best(table) == -2


@pytest.mark.parametrize(
    "states",
    [
        [0, 1, 2],
        [7, 3, 40],
        [1, 2, 3],
        [0, -5, -1],
        [10**12, 5, 6],
        [4, 2, -1],
        [4, 2, "end"],
        [True, False, 2],
        [(0, 0), (0, 1), (0, 2)],
        [((0, 1), True), ((0, 0), False), "end"],
        [Cell(2, 0), Cell(1, 0), Cell(0, 0)],
        ["001", "1", "01"],
        ["b", "a", " a"],
        [0.5, 0.25, 0.125],
        list(Room),
    ],
)
def test_a_function_sees_the_states_as_they_are(states):
    for env in [hall(states), having(hall(states), states[0])]:
        seen = []
        result = icelab.evaluate(lambda s, _, seen=seen: seen.append(s) or 1, env, episodes=1)
        assert result.mean_return == best(env) == -2
        assert [(state, type(state)) for state in seen] == [(s, type(s)) for s in states[:2]]


def test_a_function_sees_arrays_where_reset_gives_one():
    def agent(observation, _):
        assert observation in env.observation_space
        assert observation.dtype == np.int16
        return 1

    table = hall([(0, 0), (0, 1), (0, 2)])
    env = having(table, np.zeros(2, np.int16), observation_space=MultiDiscrete([1, 3]))
    assert icelab.compare([agent, "optimal"], env, episodes=2).agents[0].mean_return == -2


def test_a_gap_in_the_state_numbers_is_kept():
    table = {0: {0: [(1, 5, 0, False)], 1: [(1, 9, 0, True)]}, 5: {0: [(1, 9, 0, True)]}}
    table[5][1] = [(1, 9, 1, True)]
    env = having(table, 0)
    assert icelab.evaluate(lambda state, _: int(state == 5), env, episodes=3).mean_return == 1
    run = icelab.train(env=env, settings={"train.episodes": 200})
    assert icelab.evaluate(lambda state, _: int(state == 5), run, episodes=3).mean_return == 1
    assert icelab.Env(env).step(0)[0] == 5


@pytest.mark.parametrize(
    ("actions", "space", "mask"),
    [
        ((-1, 0), Discrete(2, start=-1), [1, 1]),
        ((1, 2), Discrete(2, start=1), [1, 1]),
        ((0, 2), Discrete(4), [1, 0, 1, 0]),
        ((1, 2), None, [0, 1, 1]),
        (("stay", "go"), None, [1, 1]),
        (((0, 0), (0, 1)), None, [1, 1]),
    ],
)
def test_a_function_names_the_actions_as_they_are(actions, space, mask):
    def agent(_, own):
        assert (own.tolist(), own.dtype) == (mask, np.int8)
        return actions[1]

    env = having(hall(actions=actions), 0, action_space=space)
    assert icelab.evaluate(agent, env, episodes=1).mean_return == -2
    with pytest.raises(ValueError, match="returned 3, but the actions are"):
        icelab.evaluate(lambda *_: 3, env, episodes=1)


@pytest.mark.parametrize(
    "env",
    [
        having(hall(), 0, isd=np.array([0.5, 0.5, 0])),
        having(hall(), 0, initial_state_distrib={0: 0.5, 1: 0.5}),
        having(hall([5, 6, 7]), 5, isd=[0.5, 0.5, 0], observation_space=Discrete(3, start=5)),
        having(hall([(0, 0), (0, 1), (0, 2)]), (0, 0), isd=[[0.5, 0.5, 0]]),
        having(hall("abc"), "a", isd=[0.5, 0.5]),
        {"P": hall(), "start": [0, 1]},
        {"P": hall(), "start": [[0, 2], [1, 2]]},
        {"P": hall(), "start": [0.5, 0.5, 0]},
        {"P": hall([(0, 0), (0, 1), (0, 2)]), "start": [(0, 0), (0, 1)]},
    ],
)
def test_a_distribution_gives_the_start(env):
    assert best(env) == -1.5


def test_the_outermost_table_counts():
    class WithRules(gymnasium.Wrapper):
        P = {0: {0: [(1.0, 1, 1.0, True)], 1: [(0.5, 1, 5.0, True), (0.5, 1, 0.0, True)]}}  # noqa: RUF012

    for inner in (None, hall()):
        assert best(gymnasium.wrappers.TimeLimit(WithRules(having(inner, 0)), 5)) == 2.5


def backward_induction(transitions, rewards, steps=100):
    values = np.zeros(transitions.shape[1])
    for _ in range(steps):
        values = (transitions * (rewards + values)).sum(axis=2).max(axis=0)
    return values


class Sparse:
    """As much of SciPy's sparse matrices as is used, which spares the tests that dependency."""

    def __init__(self, dense):
        self._dense = np.array(dense)
        self.shape, self.nonzero = self._dense.shape, self._dense.nonzero

    def __getitem__(self, index):
        return self._dense[index][None]

    def tocsr(self):
        return self


@pytest.mark.parametrize(("states", "actions"), [(4, 2), (3, 3), (2, 5)])
def test_arrays_are_read_in_each_of_pymdptoolboxs_shapes(states, actions):
    rng = np.random.default_rng(states)
    transitions = rng.dirichlet(np.ones(states), (actions, states))
    transitions[0] = np.eye(states)
    by_state, by_pair = rng.normal(size=states), rng.normal(size=(states, actions))
    by_next = rng.normal(size=transitions.shape)
    for given, full in [
        (by_state, by_state[None, :, None]),
        (by_pair, by_pair.T[:, :, None]),
        (by_next, by_next),
    ]:
        expected = pytest.approx(backward_induction(transitions, full)[0])
        assert best((transitions, given)) == expected
        assert best((transitions.tolist(), given.tolist())) == expected
        assert best([list(transitions), given]) == expected
        assert best((list(map(Sparse, transitions)), given)) == expected
    assert best((transitions, list(map(Sparse, by_next)))) == expected
    keys = {"P": transitions, "R": by_next, "start": 1, "max_steps": 7}
    assert best(keys) == pytest.approx(backward_induction(transitions, by_next, 7)[1])


ARRAYS = (np.array([[[0.5, 0.5], [0, 1]], [[1, 0], [1, 0]]]), np.array([[0, 1], [3, 0]]))


def test_a_table_goes_wherever_an_environment_does():
    assert best(ARRAYS) == pytest.approx(294)
    config = {"learner.kind": "q-learning", "train.episodes": 100, "eval.episodes": 5}
    run = icelab.train(config, env=ARRAYS)
    assert icelab.evaluate(run, ARRAYS, episodes=20).mean_return > 280
    sweep = icelab.sweep(config | {"sweep.seeds": 1}, env=ARRAYS)
    assert sweep.trials[0].status == "trained"
    env = icelab.Env(hall("abc"))
    assert env.step(icelab.Agent("optimal").act(env))[:3] == (1, -1, False)
    assert best(env) == -2
    envs = icelab.VectorEnv(gymnasium.make("FrozenLake-v1"), 2, max_episode_steps=1)
    assert envs.step([0, 0])[3].all()
    assert best(gymnasium.spec("CliffWalking-v1")) == -13


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({}, "empty"),
        ({0: {0: [(1, -1, False)]}}, r"P\[0\]\[0\]\[0\] is \(1, -1, False\)"),
        ({0: {0: [(1, 0, float("nan"), True)]}}, "finite"),
        ({0: {0: [(1, 0, 0, "False")]}}, "True or False"),
        ({(0, 0): {"up": [(0.5, (0, 0), 0, True)]}}, r"`up` in state `\(0, 0\)` sum to 0.5"),
        (hall() | {"0": hall()[0]}, "twice"),
        ({"P": hall(), "gamma": 0.9}, "no key 'gamma'"),
        ({"P": hall(), "start": 2}, "no actions there"),
        ({"P": hall(), "start": [1, 0, 0]}, "twice"),
        ({"P": hall(), "terminal": 8}, "no state"),
        (ARRAYS[0], r"\(P, R\)"),
        ((np.ones((3, 2, 3)) / 3, np.zeros(3)), "transpose"),
        ((np.ones((2, 3, 3)) / 3, np.zeros((2, 3))), r"by state and action \(3, 2\)"),
        ((ARRAYS[0], [[1], [1, 2]]), "`R` is no array"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(table, words):
    with pytest.raises(ValueError, match=words):
        icelab.solve(table)
