import copy
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import icelab

IDS = [key for key in gymnasium.registry if key.startswith("icelab/")]
VARIANTS = [
    ("icelab/Ice-v0", {"penguin": True}),
    ("icelab/Ice-v0", {"map": "random", "size": "30x20"}),
    ("icelab/Road-v0", {"view": 2, "steer": "any"}),
    ("icelab/2048-v0", {"size": "6x6"}),
    ("icelab/2048-v0", {"size": "3x2", "merge": "fibonacci"}),
    ("icelab/FrozenLake-v0", {"map": "8x8", "slippery": False}),
    ("icelab/Grid-v0", {"map": "windy", "moves": "king", "gusts": True}),
    ("icelab/Grid-v0", {"layout": "S . -1\n. # 2.5", "exit": "action", "wind": [0, 1, 0]}),
    ("icelab/Bandit-v0", {"means": [0.5, 1], "noise": 0.1}),
]


def legal_actions(masks, rng):
    return (masks * rng.random(masks.shape)).argmax(axis=-1)


def test_every_environment_is_registered():
    names = ["Ice", "Road", "2048", "FrozenLake", "Cliff", "Taxi", "Table", "Grid", "Bandit"]
    names += ["Blackjack", "RandomWalk", "Gambler", "CarRental", "MaximizationBias"]
    names += ["ShortCorridor", "CartPole", "MountainCar", "Acrobot"]
    assert IDS == [f"icelab/{name}-v0" for name in names]


# As in Gymnasium's own cart-pole, two velocities have no bound.
@pytest.mark.filterwarnings("error", "ignore:.*observation space m..imum value is -?infinity")
@pytest.mark.parametrize(("key", "options"), [(key, {}) for key in IDS] + VARIANTS)
def test_check_env_passes_and_whole_episodes_stay_in_their_space(key, options):
    env = gymnasium.make(key, **options).unwrapped
    check_env(env)
    rng, is_over = np.random.default_rng(0), False
    _, info = env.reset(seed=0)
    while not is_over:
        observation, _, *ends, info = env.step(legal_actions(info["action_mask"], rng))
        assert observation in env.observation_space
        is_over = any(ends)
    terminated, _ = ends
    assert env.action_masks().any() != terminated


def test_the_shortest_route_leads_out_of_the_maze():
    env = gymnasium.make("icelab/Ice-v0", render_mode="ansi")
    observation, info = env.reset()
    assert observation.tolist() == [8, 6, 1]
    assert info["action_mask"].tolist() == [1, 0, 0, 0]
    assert "@" in env.render()
    rewards = [env.step("URDL".index(move))[1] for move in "URDRULU"]
    assert rewards == [0] * 6 + [1]


def test_every_step_of_the_taxi_is_one_of_gymnasiums():
    ours, table = gymnasium.make("icelab/Taxi-v0"), gymnasium.make("Taxi-v4").unwrapped.P
    state, _ = ours.reset(seed=1)
    for action in np.random.default_rng(1).integers(6, size=150):
        after, reward, terminated, _, _ = ours.step(action)
        assert table[state][action] == [(1.0, after, reward, terminated)]
        state = after


@pytest.mark.parametrize("options", [{"sab": True}, {"sab": False, "natural": True}])
def test_blackjack_deals_and_pays_as_gymnasiums(options):
    def results(key, hands=5000):
        env, counts = gymnasium.make(key, **options).unwrapped, Counter()
        env.reset(seed=0)
        for _ in range(hands):
            (total, dealer, ace), _ = env.reset()
            counts["dealer", int(dealer)] += 1
            is_over = False
            while not is_over:
                (total, _, ace), reward, is_over, *_ = env.step(int(total < 17))
            counts[int(total), bool(ace), reward] += 1
        return counts

    ours, theirs = results("icelab/Blackjack-v0"), results("Blackjack-v1")
    for result in ours | theirs:
        assert abs(ours[result] - theirs[result]) < 4 * (ours[result] + theirs[result]) ** 0.5


def test_a_time_out_is_truncation():
    env = gymnasium.make("icelab/Road-v0", max_steps=2)
    env.reset(seed=0)
    assert [env.step(1)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_picture_shows_the_state():
    env = gymnasium.make("icelab/2048-v0", render_mode="rgb_array")
    _, info = env.reset(seed=0)
    before = env.render()
    env.step(info["action_mask"].argmax())
    assert before.dtype == np.uint8
    assert before.shape == env.render().shape == (*before.shape[:2], 3)
    assert (before != env.render()).any()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_and_apart(duplicate):
    env = icelab.Env("2048")
    env.reset(seed=3)
    env.step(0)
    twin = duplicate(env)
    boards = [[each.step(action)[0] for action in [1, 2, 3] * 3] for each in (env, twin)]
    assert np.array_equal(*boards)


def test_a_game_with_an_opponent_is_an_environment():
    env, agent, results = icelab.Env("tictactoe", opponent="random"), icelab.Agent("optimal"), []
    for seed in range(30):
        env.reset(seed=seed)
        while not (step := env.step(agent.act(env)))[2]:
            assert step[1] == 0
        results.append(step[1])
    assert min(results) >= 0
    assert sum(results) > 20


def test_an_agent_remembers_within_an_episode_and_forgets_between():
    env, agent, lengths = gymnasium.make("icelab/Ice-v0"), icelab.Agent("heuristic"), []
    for _ in range(2):
        env.reset(seed=0)
        lengths.append(next(n for n in range(1, 100) if env.step(agent.act(env))[2]))
    assert lengths[0] == lengths[1] > 7


@pytest.mark.parametrize("key", IDS)
def test_the_vector_environment_is_native_seeded_and_within_its_spaces(key):
    envs = gymnasium.make_vec(key, 8)
    assert isinstance(envs, icelab.VectorEnv)

    def trace(seed):
        rng, steps = np.random.default_rng(0), []
        _, info = envs.reset(seed=seed)
        for _ in range(200):
            *step, info = envs.step(legal_actions(info["action_mask"], rng))
            assert step[0] in envs.observation_space
            steps.append([array.tolist() for array in step])
        return steps

    assert trace(1) == trace(1)


def test_the_vector_environment_steps_and_resets_as_gymnasiums_own_does():
    options = {"map": "pond", "max_steps": 5}
    ours = gymnasium.make_vec("icelab/Ice-v0", 4, **options)
    theirs = gymnasium.make_vec("icelab/Ice-v0", 4, vectorization_mode="sync", **options)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    assert np.array_equal(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    ends = np.zeros(2)
    for actions in np.random.default_rng(0).integers(4, size=(2000, 4)):
        (*a, a_info), (*b, b_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, a, b))
        assert np.array_equal(a_info["action_mask"], b_info["action_mask"])
        ends += [a[2].sum(), a[3].sum()]
    assert ends.all()


def test_neighbouring_seeds_share_no_episode():
    envs = gymnasium.make_vec("icelab/2048-v0", 32, size="6x6")
    first, second = ({board.tobytes() for board in envs.reset(seed=seed)[0]} for seed in (0, 1))
    assert len(first | second) > 58


@pytest.mark.parametrize("name", ["ice", "2048", "taxi"])
def test_at_a_time_out_the_mask_is_the_states_own(name):
    for make, action in [(icelab.Env, 0), (icelab.VectorEnv, [0])]:
        cut_short, going_on = make(name, max_steps=1), make(name)
        for env in (cut_short, going_on):
            env.reset(seed=0)
        *_, truncated, info = cut_short.step(action)
        assert truncated
        assert info["action_mask"].any()
        assert np.array_equal(info["action_mask"], going_on.step(action)[4]["action_mask"])


@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, 200),
        ({"max_steps": 500}, 500),
        ({"max_episode_steps": 7}, 7),
        ({"max_episode_steps": -1}, 200),
    ],
)
def test_the_spec_has_the_step_limit_and_makes_the_same_again(options, limit):
    for make, action in [(gymnasium.make, 0), (gymnasium.make_vec, [0])]:
        env = make(make("icelab/Taxi-v0", **options).spec)
        assert env.spec.max_episode_steps == limit
        env.reset(seed=0)
        assert next(n for n in range(1, 999) if env.step(action)[3]) == limit


@pytest.mark.parametrize("key", IDS)
def test_vector_spaces_and_dtypes_are_those_of_gymnasiums_own(key):
    ours = gymnasium.make_vec(key, 2)
    theirs = gymnasium.make_vec(key, 2, vectorization_mode="sync")
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.reset()[0].dtype == theirs.reset()[0].dtype == ours.observation_space.dtype
    for a, b in zip(ours.step([0, 0])[:4], theirs.step([0, 0])[:4], strict=True):
        assert (a.dtype, a.shape) == (b.dtype, b.shape)


def test_an_ended_episodes_action_is_ignored_whatever_it_is():
    envs = gymnasium.make_vec("icelab/Cliff-v0", 2, max_steps=1)
    envs.reset()
    envs.step([0, 0])
    assert envs.step([-1, 99])[0].tolist() == [36, 36]
    with pytest.raises(ValueError, match="no action 99"):
        envs.step([0, 99])


def test_reset_mask_and_lists_of_seeds_work_as_in_gymnasiums_own():
    def trace(mode):
        envs = gymnasium.make_vec("icelab/2048-v0", 3, mode, max_steps=4)
        boards = [envs.reset(seed=[5, 6, 7])[0]]
        for marked in [[True, False, False], [False, True, False]]:
            boards += [envs.step([action] * 3)[0] for action in (0, 1)]
            boards.append(envs.reset(seed=[1, 2, 3], options={"reset_mask": np.array(marked)})[0])
        *_, truncated, _ = envs.step([2] * 3)
        return np.array(boards).tolist(), truncated.tolist()

    assert trace("vector_entry_point") == trace("sync")


def test_episode_statistics_follow_a_reset_mask():
    envs = gymnasium.make_vec("icelab/Cliff-v0", 2, max_steps=3)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset(seed=0)
    envs.step([0, 0])
    assert envs.reset(options={"reset_mask": np.array([True, False])})[0].tolist() == [36, 24]
    ends = [envs.step([0, 0])[3].tolist() for _ in range(3)]
    assert ends == [[False, False], [False, True], [True, False]]
    assert list(envs.return_queue) == [-3, -3]


def test_a_copy_of_a_vector_environment_goes_on_alike_and_apart():
    envs = icelab.VectorEnv("2048", 3, max_steps=4)
    envs.reset(seed=0)
    twin = copy.deepcopy(envs)
    boards = [[each.step([action] * 3)[0] for action in [1, 2, 3] * 3] for each in (envs, twin)]
    assert np.array_equal(*boards)


def test_a_searching_opponent_replies_alike_in_a_copy():
    env = icelab.Env("connect-four", opponent="mcts:sims=20")
    env.reset(seed=0)
    env.step(0)
    twins = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    board = env.step(1)[0]
    assert board.sum() >= 4
    assert all(np.array_equal(twin.step(1)[0], board) for twin in twins)
