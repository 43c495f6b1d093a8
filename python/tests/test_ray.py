import os
import signal
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import icelab

# Ray reads these as it is imported. The second keeps it on loopback.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
ray = pytest.importorskip("ray")

pytestmark = pytest.mark.skipif(not Path("/proc").is_dir(), reason="finds workers in /proc")


@contextmanager
def cluster_in(folder, count, **head):
    """Nodes on loopback, in a folder where no file of the sweep can be found."""
    from ray.cluster_utils import Cluster

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        # Without this file Ray asks the clouds' metadata servers where it is, even with no stats.
        patch.setenv("HOME", str(folder))
        (folder / "ray_bootstrap_config.yaml").write_text("{}")
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
        head |= node | {"include_dashboard": False}
        nodes = Cluster(initialize_head=True, head_node_args=head)
        try:
            for _ in range(count - 1):
                nodes.add_node(**node)
            ray.init(address=nodes.address, _node_ip_address="127.0.0.1")
            yield nodes
        finally:
            ray.shutdown()
            nodes.shutdown()


def test_a_trial_that_is_always_killed_for_memory_fails(tmp_path_factory):
    """It comes before the tests that share a cluster, since it needs one of its own."""
    always = {"memory_usage_threshold": 0.0, "memory_monitor_refresh_ms": 50}
    config = {"env.kind": "cliff", "learner.kind": "sarsa", "train.steps": 1e12, "sweep.seeds": 1}
    with cluster_in(tmp_path_factory.mktemp("cluster"), 1, _system_config=always):
        [trial] = icelab.sweep(config, ray=True).trials
    assert trial.status == "failed"
    assert "died 6 times" in trial.error
    assert "memory" in trial.error


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with cluster_in(tmp_path_factory.mktemp("cluster"), 2) as nodes:
        yield nodes


def kill_a_training_worker(cluster, killed):
    ours = {
        process.process.pid
        for node in cluster.list_all_nodes()
        for process in node.all_processes["raylet"]
    }
    deadline = time.monotonic() + 120
    while not killed and time.monotonic() < deadline:
        for process in Path("/proc").glob("[0-9]*"):
            try:
                parent = int((process / "stat").read_text().rsplit(") ", 1)[1].split()[1])
                files = map(os.readlink, (process / "fd").iterdir()) if parent in ours else []
                if any(file.endswith("curve.csv") for file in files):
                    os.kill(int(process.name), signal.SIGKILL)
                    killed.append(process.name)
                    return
            except OSError:
                continue
        time.sleep(0.005)


def contents(sweep):
    """Every file, with the bytes of those that hold no times."""
    files = (file for file in sweep.path.rglob("*") if file.is_file())
    is_exact = {"policy.safetensors", "start.safetensors", "config.toml", "sweep.json"}
    return {
        file.relative_to(sweep.path): file.read_bytes() if file.name in is_exact else None
        for file in files
    }


def test_a_sweep_that_loses_a_worker_equals_a_local_one(cluster):
    Path("lake.txt").write_text("SFFF\nFHFH\nFFFF\nHFFG\n")
    icelab.train("frozen-lake", settings={"env.map": "lake.txt", "train.episodes": 50}, out="first")
    config = {
        "env": {"kind": "frozen-lake", "map": "lake.txt"},
        "learner": {"kind": "sarsa", "warm_start": "first"},
        "train": {"steps": 5e6},
        "sweep": {"seeds": 3, "grid": {"learner.kind": ["q-learning", "sarsa"]}},
    }
    killed = []
    killer = threading.Thread(target=kill_a_training_worker, args=(cluster, killed))
    killer.start()
    remote = icelab.sweep(config, out="remote", ray=True)
    killer.join()
    assert killed
    assert [trial.status for trial in remote.trials] == ["trained"] * 6
    assert contents(remote) == contents(icelab.sweep(config, out="local"))
    again = icelab.sweep(config, out="remote", ray=True)
    assert {trial.status for trial in again.trials} == {"skipped"}
    assert len(icelab.compare(remote, episodes=10).agents) == 2


def test_a_trial_that_fails_does_not_stop_the_rest(cluster):
    settings = {
        "env.size": "5x5",
        "learner": {"kind": "q-learning"},
        "train.episodes": 60,
        "eval.episodes": 0,
        "sweep": {"seeds": 1, "grid": {"learner.max_memory_mb": [1, 500]}},
    }
    failed, trained = icelab.sweep({"env.kind": "2048"}, settings=settings, ray=True).trials
    assert (failed.status, trained.status) == ("failed", "trained")
    assert "max_memory_mb" in failed.error


@pytest.mark.parametrize("megabytes", [300, 1 << 22])
def test_ray_is_told_a_trials_memory_as_far_as_a_node_has_it(cluster, monkeypatch, megabytes):
    asked, remote = [], ray.remote
    monkeypatch.setattr(ray, "remote", lambda **options: asked.append(options) or remote(**options))
    config = {
        "env.kind": "2048",
        "learner": {"kind": "q-learning", "max_memory_mb": megabytes},
        "train.episodes": 2,
        "eval.episodes": 0,
        "sweep.seeds": 1,
    }
    assert icelab.sweep(config, ray=True).trials[0].status == "trained"
    largest = max(node["Resources"]["memory"] for node in ray.nodes())
    assert asked[0]["memory"] == pytest.approx(min(megabytes << 20, largest), rel=0.1)
