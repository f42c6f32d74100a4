from bot.jobs.cluster import ClusterExecutor
from tests.support.cluster import dask_cluster
from tests.support.contest import unigram_arpa


def test_entries_and_checks_run_on_a_dask_cluster(course, tmp_path, monkeypatch):
    course.create()
    with dask_cluster(tmp_path, workers=1, tls=False) as cluster:
        monkeypatch.setattr("bot.jobs.choice.executor_for", lambda settings: ClusterExecutor(cluster.address))
        scored = course(1)("submit order=3").data
        assert scored["score"] == course.board()["Kneser-Ney trigram"]["score"]
        assert course(1)("contest check order=1").data["perplexity"] > scored["dev_perplexity"]
        assert "sum to 0.5" in course(1).refused("submit", course.upload(unigram_arpa({"</s>": 0.5})))
