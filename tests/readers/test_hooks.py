from dataclasses import replace

import pandas as pd

import workbench as wb
from workbench.core.document import Document


def test_each_resource_passes_each_hook_once_in_import_order(read_file, create_zip):
    calls = []
    hooks = {
        stage: lambda document, stage=stage: (
            calls.append((stage, document.id, document.text)) or document
        )
        for stage in ("before", "after")
    }
    idx = "#DREREFERENCE r\n#DRECONTENT\nBo.\n#DREENDDOC"
    read_file("z.zip", create_zip({"a.html": "<p>Ada.", "b.idx": idx}), **hooks)
    assert calls == [
        ("before", "z.zip", None),
        ("before", "z.zip#a.html", None),
        ("after", "z.zip#a.html", "Ada."),
        ("before", "z.zip#b.idx#r", "Bo."),
        ("after", "z.zip#b.idx#r", "Bo."),
        ("after", "z.zip", None),
    ]


def test_a_file_rejected_beforehand_is_not_converted_and_is_no_problem(read_file):
    for content in (b"corrupt", b""):
        result = read_file("a.pdf", content, before=lambda document: None)
        assert (result.documents, result.problems) == ([], [])
        assert result.notes == ["Documents rejected by hooks: 1."]


def test_what_a_hook_sets_beforehand_survives_conversion(read_file):
    def add_site(document):
        return replace(document, title="Mine", fields={"site": "North"})

    page = '<title>Theirs</title><meta name="author" content="Bo"><p>Ada.'
    [document] = read_file(
        "a.html",
        page,
        before=add_site,
        after=[lambda document: replace(document, text=document.text * 2)],
    ).documents
    assert (document.title, document.text, document.fields) == (
        "Mine",
        "Ada.Ada.",
        {"author": "Bo", "site": "North"},
    )


def test_a_hook_that_gives_the_text_replaces_conversion(read_file):
    [document] = read_file(
        "a.pdf", b"corrupt", before=lambda document: replace(document, text="Ada.")
    ).documents
    assert (document.text, document.status) == ("Ada.", "ok")


def test_a_hook_that_raises_or_returns_something_else_fails_one_document(read_file):
    def look_up_text(document):
        return {"Ada.": document, "Bo.": "Bo."}[document.text]

    result = read_file("t.csv", "text\nAda.\nBo.\nCy.\n", after=look_up_text)
    assert [document.status for document in result.documents] == ["ok", "failed", "failed"]
    assert "not a Document" in result.problems[0].message
    assert "look_up_text failed on 't.csv#3': KeyError" in result.problems[1].message


def test_documents_and_dataframes_pass_through_the_hooks_and_are_left_untouched():
    def add_site(document):
        document.fields["site"] = "North"
        return document

    input_document = Document("a", fields={"city": "Oslo"})
    for source in ([input_document], pd.DataFrame({"city": ["Oslo"]})):
        assert wb.ingest(source, before=add_site).count("city:oslo", "site:north") == 1
    assert input_document.fields == {"city": "Oslo"}


def test_preprocess_sees_the_bytes_of_each_file_before_its_format_is_detected(
    read_file, create_zip
):
    def reverse_bytes(file):
        if file.suffix == ".rev":
            return replace(file, content=file.read()[::-1], name="table.csv")
        return {b"secret": None, b"Bo left.": b"Cy left."}.get(file.read(), file)

    members = {"a.rev": "text\nAda left."[::-1], "b.txt": "secret", "c.txt": "Bo left."}
    result = read_file("z.zip", create_zip(members), preprocess=reverse_bytes)
    assert [(document.id, document.text) for document in result.documents[1:]] == [
        ("z.zip#a.rev#1", "Ada left."),
        ("z.zip#c.txt", "Cy left."),
    ]
    assert "Documents rejected by hooks: 1." in result.notes


def test_a_preprocess_hook_that_returns_another_type_fails_its_file(read_failure):
    assert "preprocess hook" in read_failure("a.txt", "Ada.", preprocess=lambda file: "Ada.")
