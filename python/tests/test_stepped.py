"""Gymnasium environments without a table, which the lab steps."""

import random
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.wrappers import TransformReward
from learners import First, HillClimbing, Tabular, brief, in_a_new_process, recorder

import icelab


class Guess(gymnasium.Env):
    """Shows one of two observations, and pays for the action that goes with it."""

    def __init__(self, space=None, reward=1):
        self.observation_space = space or spaces.Discrete(2, start=-7)
        self.action_space = spaces.Discrete(3, start=-1)
        self.observation_space.seed(0)
        self.shown = [self.observation_space.sample()]
        while data_equivalence(self.shown[0], self.shown[-1]):
            self.shown[1:] = [self.observation_space.sample()]
        self.reward = reward
        self.resets = 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.resets += 1
        self.which = int(self.np_random.integers(2))
        return self.shown[self.which], {}

    def step(self, action):
        assert action in self.action_space
        return self.shown[0], self.reward * (action == 2 * self.which - 1), True, False, {}


def train(env, episodes=100, learner=None, out=None):
    return icelab.train(env=env, learner=learner, settings=brief(episodes), out=out)


def test_q_learning_finds_the_books_blackjack_policy():
    run = train("Blackjack-v1", 50_000)
    # Sutton and Barto's figure 5.2, where it is not close. Action 0 sticks.
    for dealer in range(1, 11):
        assert [run.predict((total, dealer, 0)) for total in (9, 11, 19, 20, 21)] == [1, 1, 0, 0, 0]
        assert run.predict((20, dealer, 1)) == 0

    def stick_on_20(observation, mask):
        total, _dealer, _usable_ace = observation
        return int(total < 20)

    result = icelab.compare([run, stick_on_20, "random"], episodes=5000)
    # The optimum is -0.043. Each standard error is 0.013.
    means = [agent.mean_return for agent in result.agents]
    assert means == pytest.approx([-0.05, -0.35, -0.39], abs=0.04)


DISCRETE = [
    spaces.Discrete(5, start=-7),
    spaces.MultiDiscrete([[3, 4]], start=[[-9, 5]]),
    spaces.MultiBinary(4),
    spaces.Box(-3, 3, (2, 2), np.int8),
    spaces.Box(0, 1, (3,), np.bool_),
    spaces.Dict(z=spaces.Discrete(3), a=spaces.Tuple([spaces.MultiBinary([1, 2])] * 2)),
]


@pytest.mark.parametrize("space", DISCRETE, ids=repr)
def test_our_learners_train_on_every_discrete_space(space):
    env = Guess(space)
    run = train(env, learner="sarsa")
    assert [run.predict(observation) for observation in env.shown] == [-1, 1]
    assert icelab.evaluate(run, episodes=20).mean_return == 1
    assert env.resets == 0
    recorded = icelab._stepped.Pool(run.config["env"], None).view
    assert recorded.observation_space == space


@pytest.mark.parametrize("space", [*DISCRETE, spaces.Box(-1, 1, (2, 3))], ids=repr)
def test_a_class_sees_the_environments_own_observations_and_actions(space):
    env, learner = Guess(space), recorder()
    train(env, 30, learner)
    assert learner.spaces == (space, env.action_space)
    assert {step.action for step in learner.steps} == {-1, 0, 1}
    for step in learner.steps:
        if step.reward:
            shown = env.shown[step.action > 0]
            assert step.observation in space
            assert (spaces.flatten(space, step.observation) == spaces.flatten(space, shown)).all()


def test_the_mask_in_info_is_honoured():
    class Masked(Guess):
        def reset(self, **given):
            return super().reset(**given)[0], {"action_mask": np.array([0, 1, 1], np.int8)}

        def step(self, action):
            assert action != -1
            return super().step(action)

    for learner in ("q-learning", Tabular):
        run = train(Masked(), learner=learner)
        icelab.compare([run, "random"], episodes=30)
        assert run.predict(-6, [1, 1, 0]) in (-1, 0)


def test_a_class_balances_the_pole_and_a_q_table_is_refused():
    with pytest.raises(ValueError, match="CartPole-v1 are real-valued.*DiscretizeObservation"):
        train("CartPole-v1")
    run = train("CartPole-v1", 60, HillClimbing, "run")
    result = icelab.compare([run, "random"], episodes=5)
    assert result.agents[0].mean_return > 150
    assert result.agents[1].mean_return < 50
    assert icelab.plot(run).is_file()
    observation = np.array([0, 0, 0.1, 0.5], np.float32)
    assert run.predict(observation) == int(observation @ run.policy["best"] > 0)
    in_a_new_process(f"""
run = icelab.load("run", learner=HillClimbing)
assert icelab.evaluate(run, episodes=5).mean_return == {result.agents[0].mean_return}""")


def test_real_numbers_that_begin_whole_are_not_taken_for_discrete():
    class Drift(Guess):
        def reset(self, **given):
            return np.zeros(1, np.float32), super().reset(**given)[1]

        def step(self, action):
            return np.full(1, 0.5, np.float32), 1, False, True, {}

    assert train(Drift(spaces.Box(0, 1)), 3, First).report["steps"] == 3


def test_a_resumed_run_and_a_sweeps_trial_learn_what_an_unbroken_run_does():
    fixed = {"learner.alpha": 0.1, "exploration.epsilon": 0.3, "eval.episodes": 5, "eval.every": 50}
    config = {"learner.kind": "q-learning", "train.episodes": 300, **fixed}
    whole = icelab.train(config, env=gymnasium.make("Blackjack-v1"))
    icelab.train(config, env="Blackjack-v1", settings={"train.episodes": 100}, out="part")
    in_a_new_process('icelab.resume("part", settings={"train.episodes": 300})')
    sweep = icelab.sweep(
        {**config, "sweep.seeds": 3}, env=gymnasium.spec("Blackjack-v1"), threads=2
    )
    for run in ("part", sweep.trials[0].run):
        np.testing.assert_array_equal(icelab.load(run).policy["values"], whole.policy["values"])
    assert len(icelab.compare([sweep, "random"], episodes=20).agents) == 2
    assert icelab.plot(sweep).is_file()


def test_wrappers_count_and_a_run_refuses_another_environment():
    doubled = train(TransformReward(Guess(), lambda reward: 2 * reward))
    assert icelab.evaluate(doubled, episodes=5).mean_return == 2
    run = train(Guess())
    assert icelab.evaluate(run, Guess(), episodes=5).mean_return == 1
    for other in (Guess(reward=3), Guess(spaces.Discrete(9)), "Blackjack-v1"):
        with pytest.raises(ValueError, match="does not fit"):
            icelab.evaluate(run, other)
        with pytest.raises(ValueError, match="another environment"):
            icelab.resume(run, env=other)
    with pytest.raises(ValueError, match="disagree"):
        icelab.compare([run, doubled])


def test_a_runs_files_make_nothing_but_a_registered_id():
    train(Guess(), out="own")
    train(gymnasium.make("Blackjack-v1", sab=False), out="changed")
    config = train("Blackjack-v1", out="named").path / "config.toml"
    in_a_new_process("""
from test_stepped import Guess
assert icelab.load("own").predict(-7) in (-1, 1)
for run in ("own", "changed"):
    with pytest.raises(ValueError, match="env="):
        icelab.evaluate(run)
assert icelab.evaluate(icelab.load("own", env=Guess()), episodes=5).mean_return == 1""")
    config.write_text(config.read_text().replace("Blackjack-v1", "this:Blackjack-v1"))
    with pytest.raises(ValueError, match="holds no code"):
        icelab.evaluate("random", str(config.parent))
    assert "this" not in sys.modules


def test_the_step_limit_is_the_labs_and_truncates():
    def steps(env, **settings):
        settings = {**brief(1), **settings}
        return icelab.train(env=env, learner=learner, settings=settings).report["steps"]

    learner = recorder()
    assert steps(gymnasium.make("MountainCar-v0", max_episode_steps=7)) == 7
    assert learner.steps[-1].truncated and not learner.steps[-1].terminated
    assert learner.steps[-1].next_mask.all()
    assert steps("MountainCar-v0", **{"env.max_steps": 210}) == 210


def test_an_environment_with_a_table_can_be_stepped():
    lake = TransformReward(gymnasium.make("FrozenLake-v1", is_slippery=False), lambda r: r - 1)
    result = icelab.evaluate(lambda observation, mask: 1, icelab.Stepped(lake), episodes=2)
    assert result.mean_return == -3
    unusable = Guess()
    unusable.P = np.eye(2)
    with pytest.warns(UserWarning, match="is stepped"):
        assert icelab.evaluate(train(unusable), episodes=5).mean_return == 1


def test_what_does_not_repeat_or_cannot_be_copied_is_noted():
    class Unseeded(Guess):
        def step(self, action):
            return self.shown[0], random.random(), True, False, {}

    with pytest.warns(UserWarning, match="same seed"):
        icelab.evaluate("random", Unseeded(), episodes=2)
    locked = Guess()
    locked.lock = threading.Lock()
    with pytest.warns(UserWarning, match="`lock` is None"):
        icelab.evaluate("random", locked, episodes=2)


@pytest.mark.parametrize("method", ["reset", "step"])
def test_an_environments_exception_comes_back_as_itself(method):
    fault = KeyError("mine")

    def fail(self, *given, **named):
        if self.resets > 500:
            raise fault
        return getattr(Guess, method)(self, *given, **named)

    with pytest.raises(KeyError) as raised:
        train(type("Faulty", (Guess,), {method: fail})(), 1000, out="run")
    assert raised.value is fault
    assert icelab.load("run").policy["values"].any()


def having(**methods):
    return type("Mine", (Guess,), methods)()


@pytest.mark.parametrize(
    ("env", "kind", "message"),
    [
        ("Pendulum-v1", TypeError, "needs Discrete"),
        (Guess(spaces.Text(3)), TypeError, "cannot hold observations"),
        (having(reset=lambda *_, **__: -7), TypeError, r"return \(observation, info\)"),
        (having(step=lambda *_: (-7, 0, True, {})), TypeError, "terminated, truncated"),
        (having(step=lambda *_: ((1, 2), 0, True, False, {})), ValueError, "observation space"),
        (having(step=lambda *_: (-7, 0, 0, 0, {"action_mask": [1]})), ValueError, "each of 3"),
        (having(step=lambda *_: (-7, 0, 0, 0, {"action_mask": [0] * 3})), ValueError, "no action"),
    ],
)
def test_a_wrong_environment_is_told_the_fix(env, kind, message):
    with pytest.raises(kind, match=message):
        train(env)


def test_nothing_searches_or_solves_what_is_only_stepped():
    with pytest.raises(ValueError, match="no model"):
        icelab.evaluate("optimal", "Blackjack-v1")
    with pytest.raises(TypeError, match="table `P`"):
        icelab.solve(icelab.Stepped("Blackjack-v1"))
