"""Learning on a real Dask cluster of worker processes, on this machine only."""

import os
import signal

import numpy as np
import pytest
from joblib import parallel_config

from pfa_ext import Grammar, learn, learn_grammar, select_grammar
from pfa_ext.grammar.inside_outside import shards

distributed = pytest.importorskip("distributed")

WORDS = ["".join(word) for word in np.random.default_rng(0).choice(["a", "b"], (200, 7))]
START = Grammar.from_tensors(
    np.random.default_rng(1).dirichlet(np.ones(4), 2), [[0.3, 0.7], [0.6, 0.4]], terminals="ab"
)
TASKS = {
    "restarts": lambda n_jobs: [learn_grammar(WORDS, 3, moves=False, n_jobs=n_jobs)],
    "sizes": lambda n_jobs: select_grammar(WORDS, range(1, 4), restarts=2, n_jobs=n_jobs).fits,
    "shards": lambda n_jobs: [learn_grammar(WORDS, start=START, max_iterations=2, n_jobs=n_jobs)],
}


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None}
    # The scheduler serves status pages even without a dashboard, so they stay local too.
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, scheduler_kwargs=quiet, **local
        ) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def outcome(fits):
    return [(fit.history, fit.grammar, fit.posterior) for fit in fits]


@pytest.mark.parametrize("task", TASKS)
def test_a_cluster_gives_the_result_of_one_process(client, task, monkeypatch):
    if task == "shards":
        monkeypatch.setattr(shards, "_SHARD_STEPS", 1_000)
    with distributed.get_task_stream(client) as stream, parallel_config(backend="dask"):
        spread = TASKS[task](-1)
    assert len(stream.data) >= 3
    assert outcome(spread) == outcome(TASKS[task](1))


@pytest.mark.parametrize("method", ["bayes", "blend"])
def test_the_learners_settings_and_folds_give_the_result_of_one_process(client, method):
    with distributed.get_task_stream(client) as stream, parallel_config(backend="dask"):
        spread = learn(WORDS, method)
    alone = learn(WORDS, method, n_jobs=1)
    assert len(stream.data) >= 2
    assert (spread.counts, spread.anomalies(WORDS)) == (alone.counts, alone.anomalies(WORDS))


def test_a_worker_killed_midway_changes_nothing(client):
    workers = client.run(os.getpid)
    killed = []

    class Killer(distributed.SchedulerPlugin):
        """Once a job has finished, kills a worker of this cluster that is busy with another."""

        def transition(self, key, start, finish, *args, **kwargs):
            busy = [name for name, state in scheduler.workers.items() if state.processing]
            if finish == "memory" and start == "processing" and busy and not killed:
                killed.append(busy[0])
                os.kill(workers[busy[0]], signal.SIGKILL)

    scheduler = client.cluster.scheduler
    scheduler.add_plugin(Killer(), name="killer")
    with parallel_config(backend="dask"):
        survived = TASKS["restarts"](-1)
    assert killed
    assert killed[0] not in scheduler.workers
    assert outcome(survived) == outcome(TASKS["restarts"](1))
