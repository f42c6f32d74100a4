"""One set of expectations for the local pool and for a real Dask scheduler with two worker processes."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from bot.jobs import cluster as cluster_module
from bot.jobs.cluster import Certificates, ClusterExecutor
from bot.jobs.executor import Cancelled, WorkerDied
from bot.jobs.local import LocalExecutor
from bot.progress import no_progress
from lm.errors import Refusal
from tests.support import work
from tests.support.cluster import dask_cluster, make_certificate
from tests.support.waiting import has_ended, until


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def local():
    executor = LocalExecutor()
    yield executor
    executor.close()


@pytest.fixture
def remote(cluster):
    executor = ClusterExecutor(cluster.address, cluster.certificates)
    until(lambda: executor.workers() == len(cluster.living_workers()))
    yield executor
    executor.close()


@pytest.fixture(params=["local", "remote"])
def executor(request):
    return request.getfixturevalue(request.param)


class Running:
    """Work in the background that lasts until its file appears."""

    def __init__(self, executor, path):
        self.path, self.cancel, self.reports = path, threading.Event(), []
        self.future = ThreadPoolExecutor(1).submit(
            executor.run,
            work.wait_for_file,
            path,
            lambda text, _=None: self.reports.append(text),
            self.cancel,
        )
        self.pid = int(until(lambda: [text for text in self.reports if text.isdigit()])[0])


def run(executor, function, snapshot=None, progress=no_progress):
    return executor.run(function, snapshot, progress, threading.Event())


def test_gives_the_result_and_progress(executor):
    reports = []
    assert run(executor, work.shout, "quiet", lambda *report: reports.append(report)) == "QUIET"
    assert reports[-1] == ("shouting", 0.5)


def test_a_refusal_keeps_its_type_and_words(executor):
    with pytest.raises(Refusal) as refusal:
        run(executor, work.refuse, "walrus")
    assert str(refusal.value) == "No walrus."
    assert run(executor, work.shout, "still here") == "STILL HERE"


def test_cancelling_one_job_frees_its_worker_and_spares_another(executor, tmp_path):
    doomed, spared = Running(executor, tmp_path / "never"), Running(executor, tmp_path / "go")
    doomed.cancel.set()
    with pytest.raises(Cancelled):
        doomed.future.result(30)
    assert ThreadPoolExecutor(1).submit(run, executor, work.shout, "free").result(30) == "FREE"
    spared.path.touch()
    assert spared.future.result(30) == spared.pid


def test_local_workers_are_reused_at_low_priority_without_the_token(local, monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "secret")
    pid, priority, token = run(local, work.describe_process)
    assert pid != os.getpid()
    assert priority >= 15
    assert not hasattr(os, "SCHED_IDLE") or os.sched_getscheduler(pid) == os.SCHED_IDLE
    assert not token
    assert run(local, work.describe_process)[0] == pid
    local.close()
    assert has_ended(pid)


def test_a_dead_local_worker_is_reported_and_replaced(local):
    with pytest.raises(WorkerDied):
        run(local, work.crash)
    assert run(local, work.shout, "again") == "AGAIN"


def test_a_local_worker_ends_with_its_killed_parent(tmp_path):
    script = (
        "import sys, threading; from bot.jobs.local import LocalExecutor; from tests.support import work;"
        "report = lambda text, _: print(text, flush=True);"
        "LocalExecutor().run(work.wait_for_file, sys.argv[1], report, threading.Event())"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, tmp_path / "never"], stdout=subprocess.PIPE
    ) as parent:
        worker = int(parent.stdout.readline())
        parent.kill()
        parent.wait()
        until(lambda: has_ended(worker), 20)


def test_the_cluster_refuses_a_stranger(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    stranger = Certificates(cluster.certificates.authority, make_certificate(tmp_path / "stranger.pem"))
    with pytest.raises(Refusal, match="certificate"):
        ClusterExecutor(cluster.address, stranger).workers()


def test_a_job_outlives_its_cluster_worker_and_leaves_no_text_behind(remote, cluster, tmp_path):
    job = Running(remote, tmp_path / "marmalade")
    psutil.Process(job.pid).kill()
    job.path.touch()
    assert job.future.result(60) in {worker.pid for worker in cluster.living_workers()} - {job.pid}
    with pytest.raises(Refusal):
        run(remote, work.refuse, "marmalade")
    written = [path.read_bytes() for path in cluster.folder.rglob("*") if path.is_file()]
    assert any(b"Remove worker" in content for content in written)
    assert not any(b"marmalade" in content for content in written)


def test_a_lost_scheduler_is_a_dead_worker(tmp_path, monkeypatch):
    with dask_cluster(tmp_path, workers=1, tls=False) as doomed:
        executor = ClusterExecutor(doomed.address)
        job = Running(executor, tmp_path / "never")
        monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
        doomed.scheduler.kill()
        with pytest.raises(WorkerDied):
            job.future.result(60)
        with pytest.raises(Refusal, match="cannot be reached"):
            executor.workers()


@pytest.mark.parametrize(
    ("address", "remedy"),
    [
        ("tcp://scheduler.invalid:8786", "needs TLS"),
        ("scheduler.invalid:8786", "needs TLS"),
        ("tcp://127.0.0.1.invalid:8786", "needs TLS"),
        ("tls://scheduler.invalid:8786", "needs certificates"),
        ("ws://localhost:8786", "not a scheduler's address"),
        ("localhost", "not a scheduler's address"),
        ("tcp://localhost:port", "not a scheduler's address"),
    ],
)
def test_an_unsafe_address_is_refused_before_any_connection(address, remedy):
    with pytest.raises(Refusal, match=remedy):
        cluster_module.check_address(address, None)
