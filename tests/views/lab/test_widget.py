import pytest

import workbench as wb

PANEL_NAMES = "root entries patterns codes examples settings passages changes code".split()


def test_the_corpus_always_follows_the_template(lab):
    lab.add_name("kit", "ladder")
    lab.apply_to_all()
    assert "whole collection" in lab.get_panel("changes") and lab.corpus.count("kit:ladder") == 2
    lab.set_option("segment", "none")
    assert "in the sample" in lab.get_panel("changes")
    assert lab.corpus.pairs().equals(wb.ingest(lab.start, template=lab.template).pairs())


def test_accepting_an_alias_into_a_category_unites_both_spellings(lab):
    lab.accept("darcy", "person")
    assert lab.template.namelist.entries.to_numpy().tolist() == [["person", "mr. darcy", "darcy"]]
    assert lab.suggestions["suggestion"].tolist() == ["ladder"]


def test_an_alias_without_a_category_is_merged_without_changing_longer_names(lab):
    lab.accept("darcy")
    names = lab.template.extract("We met Darcy and Miss Darcy.")["attribute"].tolist()
    assert names == ["verb:meet", "name:mr. darcy", "name:miss darcy"]
    assert "darcy" not in lab.suggestions["suggestion"].tolist()


def test_several_suggestions_are_one_edit(lab):
    with pytest.raises(wb.WorkbenchError, match="category for 'ladder'"):
        lab.accept(["darcy", "ladder"])
    lab.accept(["mr. darcy", "ladder"], "x")
    assert len(lab.template.namelist) == 2
    lab.undo()
    assert lab.template == lab.start.template


def test_a_kept_example_passes_until_an_edit_breaks_it(lab):
    lab.add_name("noun", "aircraft", "ACFT")
    lab.show(pasted="The ACFT hit a fence.")
    lab.keep_example()
    assert lab.template.check().empty
    lab.remove_name("noun:aircraft")
    assert "missing: noun:aircraft" in lab.get_panel("examples")
    assert "1 failing example" in lab.get_panel("root")


def test_every_panel_escapes_user_text():
    markup = "<img src=x onerror='a'>"
    text = f"The ladder {markup} ladder."
    lab = wb.template_lab(
        wb.ingest([wb.Document(markup, text, title=markup, fields={markup: markup})])
    )
    lab.add_name(markup, markup, markup)
    lab.add_pattern(markup, "ladder", markup)
    lab.add_code(markup, "ladder")
    lab.set_option("stop_words", markup)
    lab.template = lab.template.derive(markup, examples={markup: f"a:{markup}"})
    lab.apply_to_all()
    for view in ({"focus": f"{markup}:{markup}"}, {"containing": markup}, {"pasted": markup}):
        lab.show(tab="suggested", entry_filter=markup, **view)
        assert "<img" not in "".join(map(lab.get_panel, [*PANEL_NAMES, "suggestions"]))


@pytest.mark.parametrize("template", wb.TEMPLATES)
def test_the_lab_opens_with_any_template_and_an_empty_corpus(mary, template):
    for source in (mary, [wb.Document("1")], [wb.Document("1", status="pending")]):
        lab = wb.template_lab(wb.ingest(source, template=template))
        lab.add_name("person", "zoe")
        lab.show(tab="suggested", kind="similar", changes="pairs")
        assert "zoe" in lab.get_panel("entries") and len(lab.corpus.resources) == 1
        assert "wb-error" not in lab.get_panel("suggestions")


def test_find_and_apply_to_all_reach_beyond_the_sample():
    texts = ["A fork-lift.", *["A dog."] * 999]
    lab = wb.template_lab(wb.ingest([wb.Document(str(n), text) for n, text in enumerate(texts)]))
    lab.add_name("kit", "truck", "fork lift")
    assert "no match" in lab.state.notice.text
    for view in ({"containing": "fork lift"}, {"entry": "kit:truck"}):
        lab.show(**view)
        assert lab.preview.count("kit:truck") == 1
    lab.show(entry="")
    lab.apply_to_all()
    assert "In 1 segment of the whole collection" in lab.get_panel("entries")
