import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import icelab

GAMES = ["Tictactoe", "ConnectFour", "Gomoku", "Ultimate", "Breakthrough", "Fish"]


# Advice that PettingZoo waives by name for its own board games.
@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_tests_pass(game):
    def make(**options):
        return pettingzoo.make("aec", f"icelab/{game}-v0", **options)

    api_test(make(), num_cycles=300)
    seed_test(make)
    render_test(make)


def test_every_game_is_registered():
    ours = [key for key in pettingzoo.aec_registry if key.startswith("icelab/")]
    assert ours == [f"icelab/{game}-v0" for game in GAMES]


def test_each_side_sees_its_own_stones_first_and_gets_its_result():
    env = icelab.GameEnv("tictactoe")
    for action in [0, 3, 1, 4, 8]:
        env.step(action)
    first, second = env.observe("player_0"), env.observe("player_1")
    assert first["observation"][..., 0].tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 1]]
    assert np.array_equal(first["observation"], second["observation"][..., ::-1])
    assert np.flatnonzero(second["action_mask"]).tolist() == [2, 5, 6, 7]
    assert not first["action_mask"].any()
    with pytest.raises(ValueError, match="not a legal move"):
        env.step(0)
    env.step(5)
    results = {}
    for agent in env.agent_iter():
        results[agent] = env.last()[1]
        env.step(None)
    assert results == {"player_0": -1, "player_1": 1}


def test_in_fish_one_side_can_move_many_times_running():
    env, agent, games = icelab.GameEnv("fish"), icelab.Agent("random"), []
    for seed in range(10):
        env.reset(seed=seed)
        games.append("")
        while not env.last()[2]:
            games[-1] += env.agent_selection[-1]
            env.step(agent.act(env))
    assert all(movers.startswith("01010101") for movers in games)
    assert any(movers.endswith(("000", "111")) for movers in games)


@pytest.mark.filterwarnings("ignore:Observation", "ignore:Action mask numpy array is all zeros")
def test_max_cycles_truncates_after_so_many_moves_of_each_side():
    env = pettingzoo.make("aec", "icelab/Gomoku-v0", max_cycles=3)
    api_test(env, num_cycles=20)
    env.reset(seed=0)
    turns = []
    for _ in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        turns.append((reward, terminated, truncated, observation["action_mask"].any()))
        env.step(None if truncated else observation["action_mask"].argmax())
    assert turns[:7] == [(0, False, False, True)] * 6 + [(0, False, True, True)]
    assert len(turns) == 8


@pytest.mark.parametrize("max_cycles", [3, -1])
def test_a_win_on_the_last_cycle_is_no_truncation(max_cycles):
    env = icelab.GameEnv("tictactoe", max_cycles=max_cycles)
    for action in [0, 3, 1, 4, 8, 5]:
        env.step(action)
    assert env.last()[1:4] == (-1, True, False)
