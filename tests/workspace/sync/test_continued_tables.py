"""Rows that are appended to a delimited file after it was deleted or moved."""

import pytest

import workbench as wb


def list_rows(workspace):
    documents = workspace.corpus().documents
    return sorted((document.text, dict(document.fields)) for document in documents)


@pytest.mark.parametrize(
    ("name", "delimiter", "encoding"),
    [("log.csv", ",", "utf-8"), ("log.csv", ";", "utf-8-sig"), ("log.tsv", "\t", "utf-16")],
)
def test_appended_rows_keep_the_earlier_header(name, delimiter, encoding, inbox, create_workspace):
    workspace = create_workspace(post_process="delete")
    for text in ("text,site\nAda left.,north\n", "Zoë left.,south\n", "Cy left.,east\n"):
        with (inbox / name).open("a", encoding=encoding) as file:
            file.write(text.replace(",", delimiter))
        workspace.sync()
    expected = [
        ("Ada left.", {"site": "north"}),
        ("Cy left.", {"site": "east"}),
        ("Zoë left.", {"site": "south"}),
    ]
    assert (list_rows(workspace), list(inbox.iterdir())) == (expected, [])
    workspace.sync(refetch=True)
    assert list_rows(workspace) == expected


def test_the_same_row_appended_twice_counts_twice(tmp_path, write_file, create_workspace):
    workspace = create_workspace(post_process="move", move_path=tmp_path / "done")
    for text in ("text,site\nAda left.,north\n", "Bo left.,south\n", "Bo left.,south\n"):
        write_file("log.csv", text)
        workspace.sync()
    assert workspace.corpus().count("site:south") == 2
    assert (tmp_path / "done/log (2).csv").read_text() == "Bo left.,south\n"


@pytest.mark.parametrize("text", ["zone,text\nsouth,Bo left.\n", "text\nBo left.\n"])
def test_a_new_file_with_its_own_header_keeps_it(text, write_file, create_workspace, get_texts):
    workspace = create_workspace(post_process="delete")
    for content in ("text,site\nAda left.,north\n", text):
        write_file("log.csv", content)
        workspace.sync()
    assert list(get_texts(workspace).values()) == ["Ada left.", "Bo left."]


def test_a_first_row_that_may_be_a_header_is_reported_and_kept(write_file, create_workspace):
    write_file("log.csv", "text,site\nAda left.,north\n")
    (workspace := create_workspace(post_process="delete")).sync()
    path = write_file("log.csv", "body,zone\nBo left.,south\n")
    with pytest.warns(wb.WorkbenchWarning, match="may be an appended row"):
        workspace.sync()
    assert path.exists()
    assert workspace.corpus().count("zone:south") == 1


def test_a_title_above_the_header_is_restored_with_it(write_file, create_workspace):
    workspace = create_workspace(post_process="delete")
    for text in ("Site log\n\ntext,site\nAda left.,north\n", "Bo left.,south\n"):
        write_file("log.csv", text)
        workspace.sync()
    assert workspace.corpus().count("site:south", "verb:leave") == 1
