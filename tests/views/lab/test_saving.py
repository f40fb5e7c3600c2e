import pytest

import workbench as wb


def test_saving_asks_before_it_replaces_another_file(lab, tmp_path):
    (path := tmp_path / "falls.toml").write_text("other")
    lab.save_as(str(path))
    assert path.read_text() == "other" and "already exists" in lab.get_panel("root")
    lab.save_as(str(path), overwrite=True)
    lab.add_name("kit", "ladder")
    lab.save_as(str(tmp_path / "falls"))
    assert wb.ingest(lab.start, template=path).template == lab.template
    assert lab.template.name == "falls"


def test_a_change_on_disk_is_not_overwritten(lab, tmp_path):
    lab.add_name("kit", "ladder")
    lab.save(path := tmp_path / "falls.toml")
    lab.undo()
    path.write_text(content := path.read_text() + "# A comment.\n")
    with pytest.raises(wb.WorkbenchError, match="changed on disk"):
        lab.save()
    assert path.read_text() == content
    lab.save(overwrite=True)
    assert not len(wb.Template.load(path).namelist)


def test_a_loaded_template_is_saved_to_its_file_with_its_comments(lab, tmp_path):
    (path := tmp_path / "falls.toml").write_text("# Falls.\nnamelist = 'names.csv'\n")
    (tmp_path / "names.csv").write_text("category,value\nkit,ladder\n")
    lab = wb.template_lab(wb.ingest(lab.start, template=path))
    lab.add_name("kit", "crane")
    lab.save_as(lab.state.file.path)
    assert path.read_text().startswith("# Falls.\nnamelist = 'names.csv'\n")
    assert wb.Template.load(path) == lab.template


def test_a_draft_restores_every_setting_until_it_is_saved(lab, tmp_path, send_request):
    def find_first_letter(text):
        return [(0, 1, "initial", text[0])]

    start_template = lab.template.derive(extractors=[find_first_letter, *lab.template.order])
    corpus = wb.ingest(lab.start, template=start_template)
    first_lab = wb.template_lab(corpus)
    send_request(first_lab, "add_name", "python", "hash", "N/A")
    first_lab.add_pattern("height", r"(\d+) feet")
    first_lab.template = first_lab.template.derive(
        negation=True, keep=["height"], codes={"fall": "fell"}, examples={"1 feet": "height:1 feet"}
    )

    second_lab = wb.template_lab(corpus)
    assert "3 edits" in second_lab.get_panel("status")
    send_request(second_lab, "restore_draft", first_lab._draft_store.draft_id)
    assert second_lab.template == first_lab.template

    second_lab.template = second_lab.template.derive(extractors=["patterns"])
    second_lab.save(tmp_path / "falls.toml")
    assert "Unsaved" not in wb.template_lab(corpus).get_panel("status")


def test_undo_after_a_restore_returns_to_the_start(lab, send_request):
    send_request(lab, "add_name", "kit", "ladder")
    second_lab = wb.template_lab(lab.start)
    send_request(second_lab, "restore_draft", lab._draft_store.draft_id)
    assert second_lab.template == lab.template
    second_lab.undo()
    assert second_lab.template == lab.start.template
