import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import icelab

ROOT = Path(__file__).parents[2]


def command(*arguments):
    line = [sys.executable, "-m", "icelab", *arguments, "--json"]
    return json.loads(subprocess.run(line, check=True, capture_output=True).stdout)


def test_training_gives_the_commands_run_as_arrays():
    seen = []
    run = icelab.train(
        "ice-penguin", seed=4, settings={"train.episodes": 1500}, on_progress=seen.append
    )
    command("train", "ice-penguin", "--seed=4", "--set=train.episodes=1500", "--out=other")
    other = icelab.load("other")
    assert all(np.array_equal(run.policy[name], other.policy[name]) for name in ["keys", "values"])
    assert (run.config["seed"], run.report["episodes"], run.curve["episodes"][-1]) == (
        4,
        1500,
        1500,
    )
    assert run.evaluations["mean_steps"][-1] == icelab.evaluate(run).mean_steps == 8
    assert run._repr_png_().startswith(b"\x89PNG")
    assert icelab.plot([run, other], "both.svg", labels=["a", "b"]).read_text().startswith("<svg")
    assert all(0 <= progress.share_done <= 1 for progress in seen)


def test_a_dict_is_a_config_and_a_run_can_be_extended():
    config = {
        "env": {"kind": "ice", "layout": "S..\n.#E\n"},
        "learner": {"kind": "sarsa", "alpha": {"start": 1, "end": np.float64(0.5)}},
        "train": {"episodes": 100},
    }
    run = icelab.resume(icelab.train(config), settings={"train": {"episodes": 300}})
    assert run.curve["episodes"][-1] == 300
    assert icelab.evaluate(run).mean_steps == len(icelab.solve(run).actions) == 2


def test_an_env_replaces_the_configs_whole():
    run = icelab.train("ice-penguin", env=gymnasium.make("icelab/Ice-v0", map="pond"))
    assert run.config["env"]["name"] == "pond"
    assert not run.config["env"]["penguin"]


def test_exact_values():
    assert icelab.solve("road:view=2,max_steps=1000").optimal_return == pytest.approx(537.928094)
    assert icelab.solve(icelab.GameEnv("tictactoe", moves="1425")).best_move == "3"


@pytest.mark.parametrize(
    ("key", "best"), [("FrozenLake8x8-v1", 0.913220), ("CliffWalking-v1", -13), ("Taxi-v4", 7.93)]
)
def test_a_gymnasium_table_is_solved(key, best):
    assert icelab.solve(gymnasium.make(key)).optimal_return == pytest.approx(best, abs=1e-6)


def test_a_policy_learned_from_a_table_plays_in_gymnasium_itself():
    env = gymnasium.make("CliffWalking-v1")
    policy = icelab.train(env=env, settings={"train.episodes": 3000}).policy
    actions = dict(zip(policy["keys"][:, 0], policy["values"].argmax(axis=1), strict=True))
    state, _ = env.reset(seed=0)
    for _ in range(13):
        state, _, terminated, _, _ = env.step(actions[state])
    assert terminated


def test_a_table_of_ones_own_needs_only_p():
    class Coin(gymnasium.Env):
        P = {np.int64(0): [[(0.25, 1, 4, True), (0.75, 1, 0, True)], [(1, 1, 0.5, True)]]}  # noqa: RUF012

        def reset(self, *, seed=None, options=None):
            return 0, {}

    assert icelab.solve(Coin()).optimal_return == 1


def test_a_function_is_an_agent_on_the_same_episodes():
    def stay(observation, mask):
        assert observation.shape == (1 + 3 * 2,)
        assert mask.tolist() == [1, 1, 1]
        return np.int64(1)

    result = icelab.compare([stay, "heuristic"], "road:view=2", episodes=50, chart="chart.png")
    alone = command("eval", "heuristic", "--env=road:view=2", "--episodes=50")
    mine, theirs = result.agents
    assert (theirs.mean_return, list(theirs.ci95)) == (alone["mean_return"], alone["ci95"])
    assert (mine.returns - theirs.returns).mean() == pytest.approx(result.pairs[0].difference)
    assert (mine.agent, result.pairs[0].verdict) == ("stay", "worse")
    assert "stay is worse" in str(result) or "better than stay" in str(result)


def test_functions_play_a_round_robin_and_keep_apart_from_built_in_names():
    def optimal(_, mask):
        return mask.argmax()

    result = icelab.compare([optimal, "optimal"], "tictactoe", episodes=20)
    assert result.agents[0].score < 0.25
    assert result.agents[0].elo < result.agents[1].elo
    labelled = icelab.compare({"mine": optimal, "a, b": "mcts:sims=9"}, "tictactoe", episodes=2)
    assert [agent.agent for agent in labelled.agents] == ["mine", "a, b"]


def test_a_functions_exception_comes_back_as_it_is():
    with pytest.raises(ZeroDivisionError):
        icelab.evaluate(lambda *_: 1 // 0, "ice")


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
@pytest.mark.parametrize(
    "call",
    [
        "train('cliff', out='run', settings={'train.episodes': 1e12})",
        "evaluate('expectimax:depth=3', '2048', episodes=1e6)",
        "evaluate('alphabeta:depth=50', 'gomoku')",
        "evaluate(lambda _, mask: mask.argmax(), '2048', episodes=1e7)",
        "solve('2048:size=3x3')",
        "train(env=ENDLESS, out='run', settings={'learner.alpha': 0.5})",
        "sweep({'learner.kind': 'sarsa', 'sweep.seeds': 2}, env=ENDLESS, out='sweep')",
        "Agent('alphabeta:depth=50').act(icelab.GameEnv('gomoku', moves='h8'))",
        "VectorEnv('gomoku', 8, opponent='alphabeta:depth=50', moves='h8')",
    ],
)
def test_control_c_raises_keyboard_interrupt(call):
    script = f"""
import os, signal, threading, icelab
ENDLESS = {{"P": {{"a": {{"x": [(1, "a", 1)]}}}}, "max_steps": 1e15}}
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
icelab.{call}"""
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, timeout=60, check=False
    )
    assert ended.returncode == -signal.SIGINT
    assert ended.stderr.endswith(b"KeyboardInterrupt\n")
    if "train" in call:
        assert icelab.load("run").policy["values"].any()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_forked_process_can_do_what_its_parent_has_done():
    script = """
import os, shutil, signal, icelab
agent = icelab.Agent("optimal")
def work():
    shutil.rmtree("cache", ignore_errors=True)
    return icelab.solve("2048:size=3x2").optimal_return, agent.act(icelab.Env("ice"))
before = work()
if os.fork() == 0:
    signal.alarm(60)
    os._exit(work() != before)
raise SystemExit(os.wait()[1] != 0)"""
    subprocess.run([sys.executable, "-c", script], timeout=120, check=True)


def test_the_docs_examples_run():
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    for block in blocks:
        if "ray" not in re.findall(r"\w+", block):
            exec(block, names)  # noqa: S102
    assert names["result"].pairs[0].verdict == "worse"


@pytest.mark.parametrize("env", ["connect-four", "2048:max_steps=5", "road"])
def test_the_example_bot_speaks_both_protocols(env):
    bot = f"program:cmd={json.dumps([sys.executable, str(ROOT / 'examples/bot.py')])},ms=60000"
    result = icelab.evaluate(bot, env, episodes=2)
    assert (result.json["forfeits"], result.mean_steps > 4) == (0, True)


def test_a_run_outlasts_a_change_of_folder(monkeypatch):
    run = icelab.train("ice")
    assert icelab.evaluate(run).agent == os.path.join("runs", "ice")
    monkeypatch.chdir("runs")
    assert icelab.evaluate(icelab.Agent(run), "icelab/Ice-v0").mean_steps == 7


@pytest.mark.filterwarnings("ignore:a time limit of 500")
@pytest.mark.parametrize(("limit", "steps"), [(50, 50), (500, 300), (-1, 300)])
def test_a_time_limit_only_shortens_and_does_so_everywhere(limit, steps):
    options = {"max_steps": 300, "max_episode_steps": limit}
    one = gymnasium.make("icelab/Taxi-v0", **options)
    many = gymnasium.make_vec("icelab/Taxi-v0", 1, **options)
    assert icelab.solve(one).env == f"taxi:max_steps={steps}"
    for env, action in [(one, 0), (many, [0])]:
        env.reset(seed=0)
        assert next(n for n in range(1, 999) if env.step(action)[3]) == steps


def test_a_function_that_ignores_the_mask_is_told_so():
    result = icelab.evaluate(lambda *_: 0, "2048", episodes=2)
    assert result.json["forfeits"] == 2
    assert "mask" in str(result)


def test_a_legend_may_name_a_dot():
    env = icelab.Env("frozen-lake", layout="SF.\nFFG", legend={".": "hole"}, slippery=False)
    env.reset(seed=0)
    assert [env.step(2)[2] for _ in range(2)] == [False, True]
