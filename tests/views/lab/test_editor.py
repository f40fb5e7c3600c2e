import pytest

import workbench as wb
from workbench.extractors import regex_extractor
from workbench.views.lab.edits import get_pattern_key


def list_entries(lab):
    return lab.template.namelist.entries.to_numpy().tolist()


def test_edits_show_in_the_preview_and_undo_reverts_them(lab):
    names = ("root", "entries", "patterns", "passages", "changes")
    start_panels = list(map(lab.get_panel, names))
    lab.add_name("kit", "ladder")
    lab.add_pattern("height", r"(\d+) feet", r"\1 ft")
    assert lab.preview.count("kit:ladder", "height:12 ft") == 1
    assert "height:12 ft, from patterns; was number:12, noun:foot" in lab.get_panel("passages")
    assert "2<span> recategorised" in lab.get_panel("changes")
    for _ in range(3):
        lab.undo()
    assert lab.template == lab.start.template and list(map(lab.get_panel, names)) == start_panels


def test_undo_retains_the_view_state(lab):
    lab.add_name("kit", "ladder")
    lab.show(pasted="A ladder.")
    lab.undo()
    assert lab.preview.frequencies()["attribute"].tolist() == ["noun:ladder"]


def test_removing_an_entry_leaves_the_same_alias_of_another(lab):
    lab.add_name("person", "mr. darcy", "darcy")
    lab.add_name("person", "darcy")
    lab.remove_name("person:darcy")
    assert list_entries(lab) == [["person", "mr. darcy", "darcy"]]


def test_a_row_id_follows_its_entry_through_renames(lab):
    lab.add_name("kit", "ladder")
    lab.update_name("kit:ladder", "tool", "steps")
    lab.add_name("kit", "ladder")
    lab.update_name("kit:ladder", "tool", "steps", "stair, N/A")
    assert list_entries(lab) == [["tool", "steps", "stair; N/A"], ["kit", "ladder", ""]]
    with pytest.raises(wb.WorkbenchError, match="already has kit:ladder"):
        lab.update_name("kit:ladder", "kit", "Ladder")
    lab.remove_entry(lab.state.entry_ids.get_id("kit:ladder"))
    assert list_entries(lab) == [["tool", "steps", "stair; N/A"]]


def test_a_repeated_removal_deletes_one_pattern(lab, send_request):
    for regex in "abc":
        lab.add_pattern("letter", regex)
    row_id = get_pattern_key(lab.template.patterns[0])
    lab.add_pattern("letter", "x", row=row_id)
    for _ in range(2):
        send_request(lab, "remove_pattern", row_id)
    lab.remove_pattern(1)
    assert [pattern.regex for pattern in lab.template.patterns] == ["b"]


def test_an_invalid_edit_is_shown_and_changes_nothing(lab, monkeypatch, send_request):
    monkeypatch.setattr(regex_extractor, "REGEX_TIMEOUT_SECONDS", 0.1)
    lab.show(pasted="a" * 80 + "!")
    for regex, message in (("(a", "not valid"), ("(a|aa)+$", "backtracks")):
        send_request(lab, "add_pattern", category="x", regex=regex)
        assert message in lab.get_panel("status") and lab.template == lab.start.template


def test_codes_are_added_renamed_and_removed(lab):
    lab.add_code("fall", "ladder NEAR/2 fell")
    lab.update_code("fall", "drop", "ladder")
    assert lab.preview.count("code:drop") == 2 and "2 segments" in lab.get_panel("codes")
    lab.remove_code("fall")
    assert lab.template == lab.start.template


def test_options_take_typed_text(lab):
    lab.show(pasted="Mr. Holt did not climb the ladder.")
    for name, value in {
        "entities": True,
        "negation": True,
        "language": " EN ",
        "drop": "adverb, number",
        "merge": "noun:ladder -> kit:steps\n",
    }.items():
        lab.set_option(name, value)
    names = lab.preview.frequencies()["attribute"].tolist()
    assert sorted(names) == ["kit:steps", "person:mr. holt", "verb:not climb"]
    lab.move_up("entities")
    assert lab.template.order == ["namelist", "entities", "regex", "wordnet"]
    lab.set_option("entities", False)
    assert lab.template.order == lab.start.template.order


def test_the_python_code_rebuilds_the_template(lab):
    def count_letters(text):
        return [(0, 1, "length", len(text))]

    lab.add_name("kit", "ladder", "steps")
    lab.add_name("kit", "saw")
    kit_corpus = lab.corpus
    lab = wb.template_lab(kit_corpus)
    lab.remove_name("kit:saw")
    lab.update_name("kit:ladder", "kit", "ladder", 'it\'s \\ "x"')
    lab.add_pattern("height", r"(\d+) feet", r"\1 ft")
    lab.add_code("fall", '"ladder fell"')
    for name, value in {"entities": True, "stop_words": "say", "segment": "none"}.items():
        lab.set_option(name, value)
    lab.template = lab.template.derive(
        extractors=[*lab.template.order, count_letters], examples={"A saw.": "noun:saw"}
    )
    namespace = {"wb": wb, "kit_corpus": kit_corpus, "count_letters": count_letters}
    exec(lab.code, namespace)
    assert namespace["template"] == lab.template
