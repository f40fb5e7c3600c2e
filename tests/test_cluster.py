"""A real Dask scheduler with two worker processes, on loopback."""

import os
import signal

import pytest
from distributed import Client, LocalCluster

import workbench as wb
from workbench.cli import main
from workbench.templates import runner


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def input_directory(tmp_path, monkeypatch):
    """A relative path, which means nothing to the workers, and a batch for every few files."""
    monkeypatch.setattr(runner, "BATCH_CHARACTERS", 400)
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")
    for n in range(40):
        (tmp_path / "in" / f"{n:02}.txt").write_text(f"Ada sold {n} cranes. Bo hired crew {n % 7}.")
    (tmp_path / "in" / "page.html").write_text("<html><body><p>Ada met Bo.</p></body></html>")
    return "in"


def test_a_cluster_gives_what_one_process_gives(client, input_directory):
    names = {"person": ["ada", "bo"]}
    local_corpus = wb.ingest(input_directory, namelist=names, workers=1)
    for cluster in (client, client.scheduler.address):
        cluster_corpus = wb.ingest(input_directory, namelist=names, cluster=cluster)
        assert cluster_corpus.attributes.equals(local_corpus.attributes)
        assert cluster_corpus.resources.equals(local_corpus.resources)
        assert cluster_corpus.pairs().equals(local_corpus.pairs())
    assert client.status == "running"


def test_the_command_takes_a_scheduler_address(client, input_directory, capsys):
    outputs = []
    for arguments in ([], ["--cluster", client.scheduler.address]):
        assert main(["count", input_directory, *arguments]) == 0
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]


def test_a_worker_killed_mid_run_changes_nothing(client, input_directory, tmp_path):
    caller, marker = os.getpid(), tmp_path / "killed"

    def crash_once(text):
        if "sold 20" in text and os.getpid() != caller and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [(0, 3, "first", text[:3])]

    template = wb.Template("Fragile", [crash_once, wb.WordNetExtractor()])
    cluster_corpus = wb.ingest(input_directory, template=template, cluster=client)
    assert marker.exists()
    assert wb.to_xml(cluster_corpus) == wb.to_xml(wb.ingest(input_directory, template=template))


def test_workers_and_cluster_do_not_go_together(client):
    with pytest.raises(wb.WorkbenchError, match="not both"):
        wb.ingest([], workers=2, cluster=client)
