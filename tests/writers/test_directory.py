import json
import os

import networkx as nx
import pandas as pd
import pytest

import workbench as wb


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_export_writes_the_current_selection_with_its_settings(reports, tmp_path, format):
    subset = reports.where("site:north").merge({"ladder": "tool:=<\x0c>"})
    paths = wb.export(subset, tmp_path, format=format, triples=True)
    assert sorted(paths) == sorted(tmp_path.iterdir())
    read_table = getattr(pd, f"read_{format}")
    assert (
        read_table(tmp_path / f"pairs.{format}")["count"].tolist()
        == subset.pairs()["count"].tolist()
    )
    assert len(read_table(tmp_path / f"attributes.{format}")) == len(subset.attributes)
    assert json.loads((tmp_path / "settings.json").read_text())["steps"][0] == "where('site:north')"
    for graph in (
        nx.read_graphml(tmp_path / "graph.graphml"),
        nx.read_gexf(tmp_path / "graph.gexf"),
    ):
        assert graph.number_of_edges() == subset.graph().number_of_edges()
        assert graph.edges["person:bo", "tool:crane"]["count"] == 1
    restored = wb.ingest(reports, template=tmp_path / "template.toml")
    assert restored.pairs().equals(reports.pairs())


@pytest.mark.parametrize("name", ["texts.csv", "template.toml", "settings.json", "graph.gexf"])
def test_export_does_not_replace_a_file_that_it_did_not_write(reports, tmp_path, name):
    (tmp_path / name).write_text('{"rows": {"texts.csv": 1}}')
    original_files = read_files(tmp_path)
    with pytest.raises(wb.WorkbenchError, match=name):
        wb.export(reports, tmp_path)
    assert read_files(tmp_path) == original_files


def test_export_replaces_an_earlier_export_and_removes_its_stale_files(reports, tmp_path):
    wb.export(reports, tmp_path, triples=True)
    (tmp_path / "notes.txt").write_text("Mine.")
    paths = wb.export(reports.where("ada"), tmp_path, format="parquet")
    assert set(tmp_path.iterdir()) == {*paths, tmp_path / "notes.txt"}


def test_export_keeps_an_exported_file_that_was_edited(reports, tmp_path):
    wb.export(reports, tmp_path, triples=True)
    (tmp_path / "triples.csv").write_text("annotated")
    wb.export(reports, tmp_path)
    assert (tmp_path / "triples.csv").read_text() == "annotated"
    (tmp_path / "template.toml").write_text("# edited")
    with pytest.raises(wb.WorkbenchError, match=r"template\.toml"):
        wb.export(reports, tmp_path)


def test_export_replaces_an_export_without_digests(reports, tmp_path):
    wb.export(reports, tmp_path, triples=True)
    manifest = json.loads((tmp_path / "settings.json").read_text())
    del manifest["sha256"]
    (tmp_path / "settings.json").write_text(json.dumps(manifest))
    assert set(wb.export(reports, tmp_path)) == set(tmp_path.iterdir())


def test_export_does_not_replace_an_exported_file_that_became_an_input(reports, tmp_path):
    wb.export(reports, tmp_path)
    corpus = wb.ingest(tmp_path / "segments.csv", text="text")
    original_files = read_files(tmp_path)
    with pytest.raises(wb.WorkbenchError, match="input"):
        wb.export(corpus, tmp_path)
    assert read_files(tmp_path) == original_files


@pytest.mark.parametrize("rename_count", [0, 3, 14])
def test_an_export_interrupted_between_renames_is_rolled_back(
    reports, tmp_path, monkeypatch, rename_count
):
    wb.export(reports, tmp_path, triples=True)
    original_files, replace, renames = read_files(tmp_path), os.replace, []

    def replace_then_interrupt(source, target):
        replace(source, target)
        if tmp_path in (source.parent, target.parent):
            renames.append(target)
            if len(renames) == rename_count + 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", replace_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        wb.export(reports.where("ada"), tmp_path)
    assert read_files(tmp_path) == original_files


def test_export_writes_additional_tables_and_a_directed_graph(reports, tmp_path):
    tables = {"tools": reports.crosstab("tool", "site")}
    wb.export(reports, tmp_path, tables=tables, graph=nx.DiGraph([("a", "b"), ("b", "a")]))
    assert pd.read_csv(tmp_path / "tools.csv")["tool"].tolist() == ["ladder", "crane"]
    assert nx.read_graphml(tmp_path / "graph.graphml").number_of_edges() == 2
    for name in ("../a", "Pairs"):
        with pytest.raises(wb.WorkbenchError, match=name):
            wb.export(reports, tmp_path, tables={name: reports.problems})
