"""`Workspace.pairs` sums parts, and gives exactly the table of `Corpus.pairs`."""

import json
import random

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import workbench as wb
from workbench.queries import partitioned
from workbench.workspace.storage import partition as parts

WORDS = ["Ada", "Bo", "Oslo", "met", "sold", "the ladder", "a crane", "ropes", "broke", "red"]


@pytest.fixture(scope="module")
def workspace(create_public_directory):
    """Several parts, with fields, a city at both levels, closed files and superseded rows."""
    root, rng = create_public_directory(), random.Random(1)
    workspace = wb.Workspace(root / "study")
    workspace.add_source(
        "all", path=root, settle=0, namelist={"person": ["ada", "bo"], "city": ["oslo"]}
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "PARTITION_SIZE", 4000)
        for numbers in (range(24), [3, 17]):
            for n in numbers:
                text = " ".join(" ".join(rng.choices(WORDS, k=4)) + f" B{n}." for _ in range(5))
                record = (
                    {"text": text, "city": rng.choice(["Oslo", "Bergen"])}
                    if n > 5
                    else {"text": text}
                )
                (root / f"{n}.jsonl").write_text(json.dumps(record))
                (root / f"{n}.jsonl").chmod(0o644 if n % 3 else 0o600)
            root.chmod(0o755)
            workspace.sync()
    assert len(list(root.glob("study/store/parts/*"))) >= 15
    return workspace


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"min_count": 6, "sort": "resources"},
        {"min_count": 1000},
        {"top": 0},
        {"top": 3},
        {"top": 40, "sort": "resources"},
        {"top": 7, "sort": "g2"},
        {"category": ["person", "verb"], "sort": "lift"},
        {"between": ("person", "city"), "top": 3},
        {"between": ("noun", "noun")},
        {"between": ("verb", "alphanum"), "min_count": 8},
    ],
    ids=str,
)
def test_the_table_is_that_of_the_corpus(query, workspace):
    pd.testing.assert_frame_equal(workspace.pairs(**query), workspace.corpus().pairs(**query))


@pytest.mark.parametrize("query", [{}, {"top": 5, "sort": "g2"}, {"between": ("verb", "alphanum")}])
def test_more_pairs_than_fit_take_several_passes(query, workspace, monkeypatch):
    monkeypatch.setattr(partitioned, "MAX_CELLS", 100)
    pd.testing.assert_frame_equal(workspace.pairs(**query), workspace.corpus().pairs(**query))


def test_access_lists_are_respected(workspace):
    allowed = workspace.pairs(user="bo")
    pd.testing.assert_frame_equal(allowed, workspace.corpus(user="bo").pairs())
    assert 0 < len(allowed) < len(workspace.pairs())


def test_bad_queries_are_refused_as_by_the_corpus(workspace):
    with pytest.raises(wb.WorkbenchError, match="no category 'persn'"):
        workspace.pairs(category="persn")
    with pytest.raises(wb.WorkbenchError, match="max_rows=10"):
        workspace.pairs(max_rows=10)


def test_an_empty_workspace_has_no_pairs(create_workspace):
    pd.testing.assert_frame_equal(create_workspace().pairs(), create_workspace().corpus().pairs())


def test_a_cluster_syncs_and_counts_alike(
    workspace, inbox, write_file, create_workspace, assert_matches_ingest
):
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        pd.testing.assert_frame_equal(workspace.pairs(cluster=client), workspace.pairs())
        write_file("a.txt", "Ada sold a crane."), write_file("b.html", "<p>The ladder fell.</p>")
        tasks = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        (remote := create_workspace(cluster=cluster.scheduler_address)).sync()
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > tasks
    assert_matches_ingest(remote.corpus(), inbox)
    remote.sync()  # With nothing to do, the cluster that is now gone is not called.
