import subprocess
import sys

import pytest

import workbench as wb
from workbench.core import progress
from workbench.templates import runner


@pytest.fixture
def input_directory(tmp_path):
    (tmp_path / "a.txt").write_text("Ada paid $5 and Bo paid $7.")
    (tmp_path / "copy.txt").write_text("Ada paid $5 and Bo paid $7.")
    (tmp_path / "<b>.xml").write_text('<r n="1">\n<as>\n<a c="x"><v>1</a></as></r>')
    return tmp_path


def test_one_bad_file_costs_no_other_and_the_summary_says_so(input_directory):
    with pytest.warns(wb.WorkbenchWarning, match="1 problem") as records:
        corpus = wb.ingest(input_directory)
    assert len(records) == 1
    assert corpus.count("verb:pay") == 2
    assert "line 3" in corpus.problems.loc[0, "message"]
    assert "copy.txt repeats a.txt" in repr(corpus)
    assert "&lt;b&gt;.xml" in corpus._repr_html_()
    assert "<b>.xml" not in corpus._repr_html_()


def test_control_characters_reach_neither_the_summary_nor_a_warning(tmp_path):
    (tmp_path / "a\x1b[2J.pdf").write_bytes(b"%PDF-1.4 broken")
    (tmp_path / "t.jsonl").write_text('{"text": "Ice fell.", "k\\u001b[2J": "v"}')
    with pytest.warns(wb.WorkbenchWarning) as records:
        corpus = wb.ingest(tmp_path)
    for text in (repr(corpus), str(records[0].message)):
        assert "[2J" in text
        assert "\x1b" not in text


def test_ingest_raises_where_the_path_is_wrong_or_everything_failed(tmp_path):
    (tmp_path / "broken.docx").write_bytes(b"PK\x03\x04 no more")
    with pytest.raises(wb.WorkbenchError, match=r"(?s)Nothing could be read.*broken\.docx"):
        wb.ingest(tmp_path)
    with pytest.raises(wb.WorkbenchError, match="no file or"):
        wb.ingest(tmp_path / "missing")


def test_mistaken_calls_are_named():
    with pytest.raises(wb.WorkbenchError, match="2 documents have the id 'a'"):
        wb.ingest([wb.Document("a", "One."), wb.Document("a", "Two.")])
    with pytest.raises(TypeError, match=r"no keyword 'namelists'. Nearest: namelist"):
        wb.ingest([], namelists={})
    with pytest.raises(wb.WorkbenchError, match=r"'a' is malformed.*segments a list"):
        wb.ingest([wb.Document("a", segments=["One."])])
    assert wb.ingest([wb.Document("a", float("nan"))]).frequencies().empty
    with pytest.raises(TypeError, match="not dict objects"):
        wb.ingest([{"text": "Hello."}])


def test_a_corpus_takes_another_template_without_its_files(tmp_path):
    (tmp_path / "a.txt").write_text("Ada left. Bo stayed.")
    corpus = wb.ingest(tmp_path)
    (tmp_path / "a.txt").unlink()
    reingested = wb.ingest(corpus, template="WS XML Text Extraction", namelist={"p": ["ada", "bo"]})
    assert reingested.count("p:ada", "p:bo") == 1


def test_xml_is_read_from_a_string_but_other_text_is_no_path(reports):
    assert wb.ingest(wb.to_xml(reports), template="WS XML Raw").pairs().equals(reports.pairs())
    with pytest.raises(wb.WorkbenchError, match=r"no path.*Document"):
        wb.ingest("Who left?\nAda did.")


def test_a_workspace_is_not_read_as_a_folder_of_documents(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("Ice fell.")
    workspace = wb.Workspace(tmp_path / "study")
    workspace.add_source("in", path=tmp_path / "in")
    assert "not been synced" in repr(workspace.corpus())
    workspace.sync()
    assert wb.ingest(tmp_path).resources["resource"].tolist() == ["in/a.txt"]
    with pytest.raises(wb.WorkbenchError, match="is a workspace"):
        wb.ingest(tmp_path / "study")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("“José” paid £5.", "cp1252"),
        ("È già là.", "cp1252"),
        ("Núñez", "cp1252"),
        ("Bo paid £5\n✓", "utf-8"),
        ("<meta charset=windows-1252> José", "utf-8"),
    ],
)
def test_a_short_file_in_a_code_page_keeps_its_letters(tmp_path, text, encoding):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert wb.ingest(tmp_path).documents[0].text == text


@pytest.mark.parametrize(
    "header", ["aliases,notes", "Synonyms,notes", "alias 1,alias 2", "alias,alias"]
)
def test_aliases_go_by_several_names_and_a_dash_is_none(tmp_path, header):
    (tmp_path / "n.csv").write_text(f"category,value,{header}\nco,IBM,Big Blue,\nco,Zeta,-,n/a\n")
    corpus = wb.ingest([wb.Document("1", "Big Blue fell - n/a.")], namelist=tmp_path / "n.csv")
    assert corpus.frequencies(category="co")["attribute"].tolist() == ["co:ibm"]


def test_batches_and_processes_change_nothing(reports, monkeypatch):
    monkeypatch.setattr(runner, "BATCH_CHARACTERS", 100)
    for workers in (1, 2):
        reingested = wb.ingest(reports, template=reports.template, workers=workers)
        assert wb.to_xml(reingested) == wb.to_xml(reports)
        assert reingested.attributes.astype(str).equals(reports.attributes.astype(str))
        assert reingested.triples().equals(reports.triples())


def test_only_long_work_draws_a_bar(monkeypatch):
    bars = []
    monkeypatch.setattr(progress, "tqdm", lambda items, **labels: bars.append(labels) or items)
    assert list(progress.track_progress(range(5), total=5)) == [0, 1, 2, 3, 4]
    assert bars == []
    monkeypatch.setattr(progress, "PROGRESS_DELAY_SECONDS", -1)
    assert list(progress.track_progress(range(5), total=5)) == [0, 1, 2, 3, 4]
    assert [(bar["initial"], bar["total"]) for bar in bars] == [(1, 5)]


def test_importing_and_help_load_nothing_heavy():
    script = (
        "import sys, workbench, workbench.cli\n"
        "try: workbench.cli.main(['--help'])\n"
        "except SystemExit: pass\n"
        "print(sorted(set(sys.modules) & {'spacy', 'pandas', 'IPython', 'jupyterlab'}))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("[]\n")


def test_every_public_name_loads_and_is_documented():
    assert [name for name in wb.__all__ if not getattr(wb, name).__doc__] == []
