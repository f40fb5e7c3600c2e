"""Any object is a connector; hooks and rules act on what it returns."""

import datetime as dt

import pytest

import workbench as wb


class DictConnector:
    def __init__(self, **contents):
        self.contents, self.fetched = contents, []

    def discover(self):
        return [wb.Item(key, repr(content)) for key, content in self.contents.items()]

    def fetch(self, item):
        self.fetched.append(item.key)
        if isinstance(content := self.contents[item.key], Exception):
            raise content
        return content


@pytest.fixture
def create_custom_workspace(tmp_path):
    def create_with_connector(connector, **hooks):
        workspace = wb.Workspace(tmp_path / "study", **hooks)
        workspace.add_source("custom", connector=connector)
        return workspace

    return create_with_connector


def test_fetch_may_return_text_bytes_or_documents(create_custom_workspace, get_texts):
    documents = [wb.Document("1", "One."), wb.Document("2", "Two.", date=dt.date(2024, 3, 5))]
    typed_document = wb.Document(
        "x", ["A.", "B."], fields={"n": 2.0, "tags": {"b", "a"}, "on": dt.date(2024, 1, 2)}
    )
    workspace = create_custom_workspace(
        DictConnector(
            **{"a": "Ada left.", "b.csv": b"text\nBo left.", "c": documents, "d": typed_document}
        )
    )
    workspace.sync()
    assert get_texts(workspace) == {
        "a": "Ada left.", "b.csv#1": "Bo left.", "c#1": "One.", "c#2": "Two.", "d": ["A.", "B."]
    }  # fmt: skip
    workspace.configure(template="WS XML Text Segmentation")
    workspace.sync()
    assert workspace.corpus().count("n:2", "tags:a", "on:2024-01-02") == 2


def test_only_changes_and_failures_are_fetched_again(create_custom_workspace, get_texts):
    connector = DictConnector(a="Ada left.", b=OSError("Timed out"), c="Cy left.")
    workspace = create_custom_workspace(connector)
    for _ in range(2):
        with pytest.warns(wb.WorkbenchWarning, match="Timed out"):
            workspace.sync()
    assert get_texts(workspace)["b"] == "failed"
    connector.contents |= {"b": "Bo left.", "c": "Cy stayed."}
    workspace.sync()
    assert connector.fetched == ["a", "b", "c", "b", "b", "c"]
    assert workspace.problems.empty


def test_a_failed_fetch_keeps_the_last_good_text(create_custom_workspace, get_texts):
    (workspace := create_custom_workspace(connector := DictConnector(a="Ada left."))).sync()
    connector.contents["a"] = OSError("Timed out")
    with pytest.warns(wb.WorkbenchWarning):
        workspace.sync()
    assert get_texts(workspace) == {"a": "Ada left."}


@pytest.mark.parametrize(
    "invalid_result", [None, 7, wb.Document("x", 7), wb.Document("x", "A.", date="soon")]
)
def test_an_invalid_result_fails_only_its_own_item(
    invalid_result, create_custom_workspace, get_texts
):
    with pytest.warns(wb.WorkbenchWarning, match="1 problem"):
        (
            workspace := create_custom_workspace(DictConnector(a="Ada left.", b=invalid_result))
        ).sync()
    assert get_texts(workspace) == {"a": "Ada left.", "b": "failed"}


def test_a_listing_that_raises_deletes_nothing(create_custom_workspace, get_texts):
    def discover_then_fail():
        yield wb.Item("a")
        raise ConnectionError("Reset")

    (
        workspace := create_custom_workspace(
            connector := DictConnector(a="Ada left.", b="Bo left.")
        )
    ).sync()
    connector.discover = discover_then_fail
    with pytest.raises(wb.WorkbenchError, match="Reset"):
        workspace.sync()
    with pytest.raises(wb.WorkbenchError, match="no connector in this process"):
        wb.Workspace(workspace.folder).sync()
    assert list(get_texts(workspace)) == ["a", "b"]


def test_a_hook_acts_in_each_phase(create_custom_workspace, get_texts):
    def filter_discovered(document):
        assert document.text is None
        return None if document.id == "b" else wb.Document(document.id, fields={"seen": "early"})

    def uppercase_text(document):
        return wb.Document(document.id, document.text.upper(), fields=document.fields)

    connector = DictConnector(a="Ada left.", b="Bo left.")
    (
        workspace := create_custom_workspace(
            connector, on_discover=filter_discovered, on_fetch=uppercase_text
        )
    ).sync()
    assert (get_texts(workspace), connector.fetched) == ({"a": "ADA LEFT."}, ["a"])
    assert workspace.corpus().count("seen:early") == 1
    assert workspace.items["status"].tolist() == ["ok", "skipped"]


def test_the_configuration_can_name_a_connector_and_hooks(tmp_path, write_file, get_texts):
    code = """
import dataclasses, workbench as wb
class Echo:
    def __init__(self, text): self.text = text
    def discover(self): return [wb.Item("a")]
    def fetch(self, item): return self.text
def uppercase_text(document): return dataclasses.replace(document, text=document.text.upper())
"""
    workspace = wb.Workspace(write_file("mine.py", code, tmp_path / "study").parent)
    workspace.add_source(
        "echo", factory="mine.py:Echo", arguments={"text": "hi"}, on_fetch="mine.py:uppercase_text"
    )
    workspace.sync()
    assert get_texts(workspace) == {"a": "HI"}
    # Without a version the item is fetched again, but its content is unchanged.
    assert workspace.sync()["changed"].tolist() == [0]


def test_a_new_template_namelist_or_rule_fetches_nothing(
    tmp_path, write_file, create_custom_workspace
):
    connector = DictConnector(a="Ada left. Bo stayed.", b="Bo rang.")
    workspace, names = (
        create_custom_workspace(connector),
        write_file("names.csv", "category,value\nperson,ada", tmp_path),
    )

    def sync_and_count(*attributes, **settings):
        workspace.configure(**settings)
        workspace.sync()
        return workspace.corpus().count(*attributes)

    assert sync_and_count("person:ada", namelist=names) == 1
    names.write_text("category,value\nperson,bo")
    assert sync_and_count("person:bo") == 2
    assert sync_and_count(template="WS XML Text Extraction") == 2
    assert sync_and_count(rule=[{"path": "b", "skip": True}]) == 1
    assert sync_and_count(rule=None) == 2
    assert connector.fetched == ["a", "b"]


def test_a_corpus_notes_a_changed_or_missing_template(
    tmp_path, write_file, create_custom_workspace
):
    workspace, names = (
        create_custom_workspace(DictConnector(a="Ada left.")),
        write_file("names.csv", "category,value\nperson,ada", tmp_path),
    )
    workspace.change_source("custom", namelist=names)
    workspace.sync()
    assert (workspace.corpus().notes, len(workspace.corpus().template.namelist)) == ((), 1)
    names.write_text("category,value\nperson,bo")
    assert "The next sync applies it" in workspace.corpus().notes[0]
    names.unlink()
    assert "cannot be loaded" in workspace.corpus().notes[0]
    assert workspace.corpus().count("person:ada") == 1


@pytest.mark.parametrize(
    ("rule", "fields"),
    [
        (
            {"field": "Site", "matches": "^nor", "set": {"Zone": "cold"}},
            {"site:north", "zone:cold"},
        ),
        ({"field": "site", "matches": "south", "drop": "site"}, {"site:north"}),
        ({"field": "text", "matches": "ada", "rename": {"site": "plant"}}, {"plant:north"}),
        ({"path": "*.csv", "set": {"site": ["x", "y"]}}, {"site:x", "site:y"}),
        ({"path": "other/", "drop": ["site"]}, {"site:north"}),
        ({"source": "inbox", "field": "site", "skip": True}, set()),
    ],
)
def test_rules_set_rename_drop_and_skip(rule, fields, write_file, create_workspace):
    write_file("d/t.csv", "text,site\nAda left.,North\n")
    (workspace := create_workspace(template="WS XML Text Segmentation")).configure(rule=[rule])
    workspace.sync()
    assert set(workspace.corpus().frequencies()["attribute"]) == fields


def test_a_skipped_file_is_neither_listed_nor_reported_nor_deleted(
    inbox, write_file, create_workspace, get_texts
):
    write_file("a.js", "unreadable")
    write_file("b.txt", "Bo left.")
    (workspace := create_workspace(post_process="delete")).configure(rule=[{"skip": True}])
    for fetch in (False, True, True):
        assert workspace.sync(fetch=fetch)["failed"].tolist() == [0]
        assert get_texts(workspace) == {}
    assert workspace.status()["skipped"].tolist() == [2]
    assert len(list(inbox.iterdir())) == 2


def test_editing_a_hook_file_fetches_again(tmp_path, write_file, create_workspace, get_texts):
    code = "from dataclasses import replace\nedit = lambda d: replace(d, text=d.text.{}())"
    write_file("a.txt", "Ada left.")
    workspace = create_workspace(on_fetch="hooks.py:edit")
    for method, expected in [("upper", "ADA LEFT."), ("lower", "ada left.")]:
        write_file("hooks.py", code.format(method), workspace.folder)
        workspace.sync()
        assert get_texts(workspace) == {"a.txt": expected}


def test_preprocess_hooks_change_a_file_but_not_its_raw_copy(
    write_file, create_workspace, get_texts
):
    write_file("a.txt", ".tfel adA")
    directory = create_workspace(preprocess="hooks.py:reverse", post_process="delete").folder
    write_file("hooks.py", "reverse = lambda file: file.read()[::-1]", directory)
    (workspace := wb.Workspace(directory, preprocess=lambda file: file.read().upper())).sync()
    assert get_texts(workspace) == {"a.txt": "ADA LEFT."}
    assert (directory / "store/raw/inbox/a_id1.txt").read_text() == ".tfel adA"


def test_extraction_problems_follow_their_item(inbox, write_file, create_workspace):
    # Somali has no lemmatizer.
    text = (
        "Waxaan ku faraxsanahay inaan idin arko maanta, waxaana rajeynayaa inaad wanaagsan tihiin."
    )
    write_file("a.txt", f"{text} " * 3).chmod(0o600)
    write_file("b.txt", "Ada left. " * 50)
    with pytest.warns(wb.WorkbenchWarning, match=r"a\.txt"):
        (workspace := create_workspace()).sync()
    workspace.compact()
    assert workspace.corpus().problems["stage"].tolist() == ["language"]
    assert workspace.corpus(user="bo").problems.empty
    workspace.configure(language="en")
    workspace.sync()
    assert workspace.problems.empty
    workspace.configure(language=None)
    workspace.sync()
    assert len(workspace.problems) == 1
    (inbox / "a.txt").unlink()
    workspace.sync()
    assert workspace.problems.empty
