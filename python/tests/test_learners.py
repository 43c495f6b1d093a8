"""A class with `act` and `learn`, through all that the lab does with its own learners."""

import json
import signal
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from learners import EXAMPLE, First, MonteCarlo, Tabular, Unsaved, brief, in_a_new_process, recorder

import icelab

LAKE = "frozen-lake:slippery=false"
# Action 6 goes right, to a reward of 1, and action 5 gives up for 0.1.
CHAIN = {
    (0, 0): {5: [(1, "end", 0.1, True)], 6: [(1, (0, 1), 0, False)]},
    (0, 1): {5: [(1, "end", 0.1, True)], 6: [(1, (9, 9), 1, True)]},
}


def train(learner, env=LAKE, episodes=20, out=None, **keys):
    return icelab.train(env=env, learner=learner, settings=brief(episodes, **keys), out=out)


def assert_same_arrays(a, b):
    assert a.policy.keys() == b.policy.keys()
    for name, array in a.policy.items():
        np.testing.assert_array_equal(array, b.policy[name])


def command(*arguments):
    line = [sys.executable, "-m", "icelab", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120, check=True).stdout


def test_the_example_is_short_and_learns_the_optimum():
    assert len(EXAMPLE.read_text().splitlines()) < 60
    run = train(MonteCarlo, episodes=1000)
    result = icelab.compare([run, "random", "optimal"], episodes=50)
    assert [pair.verdict for pair in result.pairs[:2]] == ["better", "undecided"]
    assert result.agents[0].mean_return == 1
    assert run.config["learner"] == {"kind": "MonteCarlo", "epsilon": 0.2, "gamma": 0.95}
    assert run.policy["visits"].sum() == run.report["steps"]
    assert not [file for file in run.path.rglob("*") if file.suffix in (".py", ".pkl")]


def test_resuming_and_evaluating_change_nothing_that_is_learned():
    whole = train(MonteCarlo, "frozen-lake", 400)
    assert whole.policy["q"].any()
    often = {**brief(150), "eval.every": 30}
    part = icelab.train(env="frozen-lake", learner=MonteCarlo, settings=often, out="part")
    icelab.resume(part, settings={"train.episodes": 250})
    in_a_new_process("""
with pytest.raises(ValueError, match="learner=TheClass"):
    icelab.resume("part", settings={"train.episodes": 400})
icelab.resume("part", learner=MonteCarlo, settings={"train.episodes": 400})""")
    assert_same_arrays(part, whole)
    other = icelab.train(env="frozen-lake", learner=MonteCarlo, settings=brief(400), seed=1)
    assert (other.policy["visits"] != whole.policy["visits"]).any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("by_name", [False, True])
def test_a_sweep_holds_a_class_beside_our_learners(by_name):
    kinds = ["MonteCarlo" if by_name else MonteCarlo, "sarsa"]
    config = {"env.kind": "frozen-lake", **brief(100)}
    config["sweep"] = {"seeds": 2, "grid": {"learner.kind": kinds}}
    sweep = icelab.sweep(config, learner=MonteCarlo if by_name else None, threads=1 + by_name)
    assert [trial.status for trial in sweep.trials] == ["trained"] * 4
    assert_same_arrays(icelab.load(sweep.trials[0].run), train(MonteCarlo, "frozen-lake", 100))
    assert len(icelab.compare(sweep, episodes=10).agents) == 2
    assert icelab.plot(sweep).is_file()


def test_a_sweep_sets_the_keys_of_a_class_and_ray_is_refused():
    config = {**brief(5), "sweep": {"seeds": 1, "grid": {"learner.epsilon": [0.1, 0.9]}}}
    sweep = icelab.sweep(config, env=LAKE, learner=MonteCarlo)
    epsilons = [icelab.load(trial.run).config["learner"]["epsilon"] for trial in sweep.trials]
    assert epsilons == [0.1, 0.9]
    with pytest.raises(ValueError, match="without ray=True"):
        icelab.sweep(config, env=LAKE, learner=MonteCarlo, ray=True)


def test_a_class_meets_the_episodes_that_our_learners_do():
    lottery = {"P": {n: {0: [(1, 0, n, True)]} for n in range(50)}, "start": list(range(50))}
    settings = {**brief(30), "train.log_every": 1}
    ours, its = (icelab.train(env=lottery, learner=x, settings=settings) for x in ("sarsa", First))
    assert len(set(ours.curve["mean_return"])) > 10
    np.testing.assert_array_equal(ours.curve["mean_return"], its.curve["mean_return"])


@pytest.mark.parametrize("learner", [Tabular, Unsaved])
def test_the_command_line_plays_the_table_without_the_class(learner):
    run = train(learner, "cliff", 300)
    assert icelab.evaluate(run, episodes=2).mean_return == -13
    assert json.loads(command("eval", run.path, "--episodes", 2, "--json"))["mean_return"] == -13
    assert "-13" in command("compare", run.path, "optimal", "--episodes", 2)
    assert "-13" in command("inspect", run.path)
    assert "-13" in command("replay", run.path)


def test_the_table_of_a_stochastic_policy():
    class Coin(First):
        def act(self, observation, mask, explore):
            return int(self.rng.random() < 0.25)

    class Stated(Coin):
        def probabilities(self, observation, mask):
            return [0.75, 0.25]

    bandit = {0: {0: [(1, 0, 0, True)], 1: [(1, 0, 1, True)]}}
    estimated, stated = train(Coin, bandit), train(Stated, bandit)
    assert any("frequencies of 200 calls" in note for note in estimated.notes)
    assert estimated.policy["table.probabilities"][0, 1] == pytest.approx(0.25, abs=0.1)
    assert not any("frequencies" in note for note in stated.notes)
    assert stated.policy["table.probabilities"].tolist() == [[0.75, 0.25]]
    assert icelab.evaluate(stated).mean_return == pytest.approx(0.25, abs=0.05)
    assert np.mean([stated.predict(0) for _ in range(500)]) == pytest.approx(0.25, abs=0.07)


def test_a_table_that_cannot_hold_a_wasted_step_says_so():
    class Stubborn(First):
        def act(self, observation, mask, explore):
            return 1

    with pytest.warns(UserWarning, match="mask rules out"):
        train(Stubborn, {0: {0: [(1, 1, 0, False)]}, 1: {1: [(1, 1, 1, True)]}}, 2)


@pytest.mark.parametrize("name", ["ice", "road", "2048", "taxi", "tictactoe"])
def test_observations_are_those_of_the_gymnasium_environment(name):
    learner = recorder()
    is_game = name == "tictactoe"
    train(learner, name if is_game else f"{name}:max_steps=9", 3)
    env = icelab.Env(name, opponent="random" if is_game else None)
    assert learner.spaces == (env.observation_space, env.action_space)
    like, info = env.reset(seed=0)
    for step in learner.steps:
        assert type(step.observation) is type(like)
        assert step.observation in env.observation_space
        assert step.next_observation in env.observation_space
        assert step.next_mask.dtype == info["action_mask"].dtype
        assert step.next_mask.any() != step.terminated
    assert sum(step.terminated or step.truncated for step in learner.steps) == 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "table",
    [
        CHAIN,
        {3: {0: [(0.5, 7, 1, False), (0.5, -1, 2, True)]}, 7: {1: [(1, "goal", 3, True)]}},
        {-2: {0: [(0.5, -1, 1, False), (0.5, 4, 2, True)]}, -1: {0: [(1, -5, 3, True)]}},
    ],
)
def test_steps_in_a_table_are_its_own_rows(table):
    learner = recorder()
    train(learner, table, 30)
    rows = {(s, a, *row[1:]) for s in table for a in table[s] for row in table[s][a]}
    steps = learner.steps
    assert {
        (*step[:2], step.next_observation, step.reward, step.terminated) for step in steps
    } == rows


@pytest.mark.filterwarnings("ignore")
def test_a_table_with_states_of_its_own_is_given_again():
    class Right(First):
        def act(self, observation, mask, explore):
            return 6 if observation in CHAIN else None

        def state(self):
            return {}

        def load_state(self, arrays):
            pass

    assert icelab.evaluate(train(Right, CHAIN), episodes=2).mean_return == 1
    assert train("q-learning", CHAIN, 200, "ours").predict((0, 0)) == 6
    train(Tabular, CHAIN, 200, "its")
    in_a_new_process(f"""
P = {CHAIN}
with pytest.raises(ValueError, match="env="):
    icelab.load("ours").predict((0, 0))
with pytest.raises(ValueError, match="does not fit"):
    icelab.load("ours", env="cliff")
assert icelab.load("ours", env=P).predict((0, 0)) == 6
with pytest.raises(ValueError, match="env="):
    icelab.resume("its", learner=Tabular)
assert icelab.evaluate("its", episodes=2).mean_return == 1
assert icelab.resume("its", env=P, settings={{"train.episodes": 210}}).predict((0, 1), [0, 0, 0, 0, 0, 1, 1]) == 6
""")


@pytest.mark.parametrize("learner", [Tabular, Unsaved])
def test_a_game_needs_the_class_and_never_an_untrained_one(learner):
    run = train(learner, "tictactoe", 2500, "run")
    assert run.config["train"]["opponent"] == "random"
    result = icelab.compare([run, "random"], vs="random", episodes=300)
    assert result.pairs[0].verdict == "better"
    game = icelab.GameEnv("tictactoe")
    seen = game.observe("player_0")
    assert run.predict(seen) == icelab.Agent(run).act(game)
    assert run.predict(seen["observation"], np.eye(9)[7]) == 7
    with pytest.raises(ValueError, match="give its mask"):
        run.predict(seen["observation"])
    again = f"""
assert icelab.evaluate(run, vs="random", episodes=300).mean_return == {result.agents[0].mean_return}"""
    refused = """
with pytest.raises(ValueError, match="had no `state"):
    icelab.evaluate(run)"""
    in_a_new_process(f"""
with pytest.raises(ValueError, match="learner=TheClass"):
    icelab.evaluate("run")
assert "icelab.python" not in icelab.load("run").policy
with pytest.raises(ValueError, match="not of `First`"):
    icelab.load("run", learner=First)
run = icelab.load("run", learner={learner.__name__})
{again if learner is Tabular else refused}""")


def test_a_class_does_not_play_for_another_of_its_name():
    def version(action):
        class Mine(Tabular):
            def act(self, observation, mask, explore):
                return action

        return Mine

    runs = [train(version(n), "frozen-lake:slippery=false,max_steps=9") for n in (0, 1)]
    assert [each.mean_steps for each in icelab.compare(runs, episodes=2).agents] == [9, 3]


def test_a_class_does_not_replace_our_learner_of_its_name():
    run = train(type("Sarsa", (First,), {}))
    assert run.config["learner"]["kind"] == "my-Sarsa"


def test_keys_reach_the_constructor_in_the_form_of_their_defaults():
    given = []

    class Base(First):
        def __init__(self, observations, actions, rng, batch=8, act=np.tanh, decay=None):
            super().__init__(observations, actions, rng)
            given[-1] += (batch, act, decay)

    class Net(Base):
        def __init__(self, a, b, rng, learning_rate=0.1, *, hidden_size=(4, 4), **keys):
            given.append((learning_rate, hidden_size))
            super().__init__(a, b, rng, **keys)

    run = train(Net, learning_rate=1, hidden_size=(2, 3), batch=1e3)
    assert repr(given[0]) == repr(given[-1]) == repr((1.0, (2, 3), 1000, np.tanh, None))
    assert run.config["learner"] == {"kind": "Net", "alpha": 1, "hidden_size": [2, 3], "batch": 1e3}
    with pytest.raises(ValueError, match="did you mean `batch`"):
        train(Net, btach=1)
    with pytest.raises(TypeError, match="no schedule"):
        train(Net, alpha={"start": 1, "end": 0})


def test_arrays_come_back_as_they_were_saved():
    kinds = ["bool", "int8", "uint16", "float16", "float32", "int64", ">f8"]
    arrays = {kind: np.arange(6).reshape(2, 3).T.astype(kind) for kind in kinds}
    arrays |= {"count": 3, "empty": np.zeros((0, 2))}
    loaded = {}
    methods = {"state": lambda self: arrays, "load_state": lambda self, given: loaded.update(given)}
    icelab.resume(train(type("Keeper", (First,), methods)), settings={"train.episodes": 21})
    assert loaded.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array)
        assert loaded[name].dtype.name == np.asarray(array).dtype.name
        assert loaded[name].shape == np.shape(array)


@pytest.mark.parametrize("where", ["learn", "explore", "evaluate", "state", "sweep"])
def test_an_exception_comes_back_as_itself_and_the_run_is_kept(where):
    fault = KeyError("mine")

    class Faulty(Tabular):
        steps = 0

        def fail(self, *places):
            if where in places and self.steps > 50:
                raise fault

        def act(self, observation, mask, explore):
            self.fail("explore" if explore else "evaluate")
            return super().act(observation, mask, explore)

        def learn(self, step):
            self.steps += 1
            self.fail("learn", "sweep")

        def state(self):
            self.fail("state")
            return super().state()

    with pytest.raises(KeyError) as raised:
        if where == "sweep":
            icelab.sweep({**brief(50), "sweep.seeds": 2}, env=LAKE, learner=Faulty, out="run")
        train(Faulty, episodes=50, out="run")
    assert raised.value is fault
    assert "fail" in [entry.name for entry in raised.traceback]
    if where != "sweep":
        assert icelab.load("run").curve["episodes"][-1] > 0
    if where == "learn":
        assert fault.__notes__ == ["icelab has kept the run in run"]


def test_ctrl_c_saves_what_the_class_has_learned():
    class Interrupted(MonteCarlo):
        is_sent = False

        def learn(self, step):
            super().learn(step)
            if self.visits.sum() > 500 and not Interrupted.is_sent:
                Interrupted.is_sent = True
                signal.raise_signal(signal.SIGINT)

    settings = {"train.episodes": 10**9, "eval.episodes": 0, "train.log_every": 10}
    with pytest.raises(KeyboardInterrupt):
        icelab.train(env=LAKE, learner=Interrupted, settings=settings, out="run")
    episodes = int(icelab.load("run").curve["episodes"][-1]) + 20
    assert icelab.load("run").policy["visits"].sum() > 500
    resumed = icelab.resume("run", settings={"train.episodes": episodes})
    assert_same_arrays(resumed, train(Interrupted, episodes=episodes))


def having(**methods):
    return type("Mine", (First,), methods)


def saving(state):
    return having(state=lambda self: state, load_state=lambda self, arrays: None)


@pytest.mark.parametrize(
    ("learner", "kind", "message"),
    [
        (having(act=lambda *_: None), TypeError, "`Mine.act` returned None, but an action"),
        (having(act=lambda *_: 1.5), TypeError, "whole number from 0 to 3"),
        (having(act=lambda *_: 4), ValueError, "returned 4"),
        (having(act=lambda *_: -1), ValueError, "returned -1"),
        (having(act=lambda self, observation: 0), TypeError, "observation, mask, explore"),
        (having(learn=None), TypeError, r"def learn\(self, step\)"),
        (having(state=lambda self: {}), TypeError, "no method `load_state`"),
        (having(probabilities=lambda *_: [1, 1, 0, 0]), ValueError, "sum to 1"),
        (having(__init__=lambda self: None), TypeError, "observation_space, action_space, rng"),
        (having(__init__=lambda self, a, b, c, size: None), TypeError, "learner.size"),
        (having(__init__=lambda self, a, b, c, kind=1: None), TypeError, "rename it"),
        (having(__init__=lambda self, a, b, c, n=1, N=2: None), TypeError, "rename it"),
        (saving(np.zeros(2)), TypeError, "return a dict of NumPy arrays"),
        (saving({"q": {1: 2}}), TypeError, "under 'q'"),
        (saving({"q": [[1], [1, 2]]}), TypeError, "under 'q'"),
        (saving({(0, 1): 1.0}), TypeError, "cannot name an array"),
        (saving({"table.keys": 1.0}), ValueError, "another name"),
        (First(None, None, None), TypeError, "give the class itself"),
    ],
)
def test_a_wrong_class_is_told_the_fix(learner, kind, message):
    with pytest.raises(kind, match=message):
        train(learner)


def test_wrong_uses_of_a_class_are_told_the_fix():
    with pytest.raises(ValueError, match="(?s)not a legal move.*entry in `mask` is 1"):
        train(having(act=lambda *_: 4), "tictactoe")
    with pytest.raises(ValueError, match=r"give it `state\(\)`"):
        icelab.resume(train(Unsaved), settings={"train.episodes": 30})
    with pytest.raises(TypeError, match="learner=Tabular"):
        icelab.evaluate(Tabular, "cliff")
    with pytest.raises(ValueError, match="give only one"):
        train(Tabular, kind="sarsa")


@pytest.mark.parametrize("learner", ["q-learning", Tabular])
def test_predict_drives_gymnasiums_own_environment(learner):
    run = train(learner, gymnasium.make("CliffWalking-v1", max_episode_steps=100), 1000)
    env = gymnasium.make("CliffWalking-v1")
    observation, _ = env.reset(seed=0)
    for _ in range(13):
        observation, _, terminated, *_ = env.step(run.predict(observation))
    assert terminated
    assert run.predict(36, [0, 0, 1, 1]) in (2, 3)
    for observation, mask in [(99, None), ((1, 2), None), (36, [1]), (36, [0] * 4)]:
        with pytest.raises(ValueError):
            run.predict(observation, mask)


@pytest.mark.parametrize("learner", ["td-ntuple", Tabular])
def test_predict_follows_a_run_that_is_resumed(learner):
    run = train(learner, "2048:size=2x2", 5)
    env = icelab.Env("2048:size=2x2")
    for episodes in (5, 300):
        icelab.resume(run, settings={"train.episodes": episodes})
        agent = icelab.Agent(run)
        for seed in range(10):
            observation, info = env.reset(seed=seed)
            action = run.predict(observation)
            assert info["action_mask"][action]
            # The network's symmetric moves tie.
            assert learner == "td-ntuple" or action == agent.act(env)


def test_a_class_is_evaluated_on_few_episodes_unless_more_are_asked_for():
    def episodes(config):
        settings = {"train.episodes": 1}
        return icelab.train(config, env="ice", learner=First, settings=settings).config["eval"]

    assert episodes(None)["episodes"] == 20
    assert episodes({"eval": {"episodes": 3}})["episodes"] == 3


@pytest.mark.filterwarnings("ignore:.exploration. is not used")
def test_a_class_takes_a_presets_place_and_a_runs_config_repeats_it():
    run = icelab.train("cliff", learner=Tabular, settings=brief(20))
    assert run.config["learner"]["kind"] == "Tabular"
    assert_same_arrays(icelab.train(run), run)
