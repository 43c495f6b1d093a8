"""Searches over an evaluation function in Python."""

import pickle

import numpy as np
import pytest

import icelab


def holding(cell):
    """Values one cell of the board, for the side to move."""
    return lambda board: float(board[cell][0] - board[cell][1])


def empty_tiles(board):
    return (board == 0).sum()


@pytest.mark.parametrize("depth", [1, 2])
def test_alphabeta_takes_what_the_function_values(depth):
    game = icelab.GameEnv("tictactoe")
    for row, column in [(0, 1), (2, 2), (1, 0)]:
        agent = icelab.Agent(f"alphabeta:depth={depth}", value=holding((row, column)))
        game.reset()
        game.step(agent.act(game))
        assert game.observe("player_0")["observation"][row, column, 0] == 1


def test_functions_of_one_name_are_compared_each_as_itself():
    def centre(sign):
        return lambda board: sign * float(board[:, 3, 0].sum() - board[:, 3, 1].sum())

    good, bad = (icelab.Agent("alphabeta:depth=1", value=centre(sign)) for sign in (1, -1))
    result = icelab.compare({"good": good, "bad": bad}, "connect-four", episodes=60)
    assert (result.pairs[0].a, result.pairs[0].verdict) == ("good", "better")


def test_expectimax_sees_a_tables_own_states():
    table = {
        "start": {"left": [(1, "poor", 1, False)], "right": [(1, "far", 0, False)]},
        "poor": {"left": [(1, "poorer", 0, False)]},
        "poorer": {"left": [(1, "end", 0, True)]},
        "far": {"left": [(1, "near", 0, False)]},
        "near": {"left": [(1, "end", 5, True)]},
    }
    informed = icelab.Agent(
        "expectimax:depth=1", value=lambda state: 5 * (state in ("far", "near"))
    )
    blind = icelab.Agent("expectimax:depth=1", value=lambda state: 0)
    result = icelab.compare([informed, blind], table, episodes=2)
    assert [agent.mean_return for agent in result.agents] == [5, 1]


def test_expectimax_plays_2048_in_the_environment_of_a_run():
    settings = {"train.episodes": 1, "eval.episodes": 0}
    run = icelab.train(env="2048:size=3x3", settings=settings)
    agent = pickle.loads(pickle.dumps(icelab.Agent("expectimax:depth=1", value=empty_tiles)))
    result = icelab.compare([agent, run], episodes=40)
    assert result.agents[0].agent == "expectimax:depth=1,value=empty_tiles"
    assert result.pairs[0].verdict == "better"


def test_an_exception_comes_back_as_itself_and_the_agent_recovers():
    faults = [KeyError("second"), KeyError("first")]

    def faulty(board):
        if is_failing:
            raise faults[-1]
        return 0

    is_failing = True
    agent = icelab.Agent("alphabeta:depth=2", value=faulty)
    game = icelab.GameEnv("tictactoe")
    for call in (lambda: icelab.evaluate(agent, "tictactoe"), lambda: agent.act(game)):
        with pytest.raises(KeyError) as raised:
            call()
        assert raised.value is faults.pop()
    is_failing = False
    assert agent.act(game) in range(9)


def test_wrong_functions_are_told_the_fix():
    def evaluate(agent, value):
        icelab.evaluate(icelab.Agent(agent, value=value), "tictactoe", episodes=2)

    with pytest.raises(TypeError, match="returned None; return a number"):
        evaluate("alphabeta:depth=1", lambda board: None)
    with pytest.raises(ValueError, match="finite"):
        evaluate("alphabeta:depth=1", lambda board: np.inf)
    with pytest.raises(ValueError, match="value"):
        evaluate("random", empty_tiles)
    with pytest.raises(TypeError, match="give a function"):
        evaluate("alphabeta", 3)
    with pytest.raises(TypeError, match="cannot be an opponent"):
        icelab.Env("tictactoe", opponent=icelab.Agent("alphabeta", value=empty_tiles))
