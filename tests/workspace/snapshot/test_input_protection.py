"""No writer overwrites a file that a workspace's corpus was read from."""

import pytest

import workbench as wb


@pytest.mark.parametrize("name", ["inbox/t.csv", "names.csv", "study/store/raw/old/r_id9.csv"])
def test_an_input_of_a_reopened_workspace_is_not_overwritten(
    name, tmp_path, write_file, create_workspace
):
    write_file("t.csv", "text\nAda left.\n")
    namelist_path = write_file("names.csv", "category,value\nperson,ada\n", tmp_path)
    create_workspace(namelist=namelist_path).sync()
    write_file("study/store/raw/old/r_id9.csv", "text\nBo left.\n", tmp_path)
    table = wb.Workspace(tmp_path / "study").corpus().pairs()
    content = (tmp_path / name).read_bytes()
    with pytest.raises(wb.WorkbenchError, match="overwrite the input"):
        wb.to_csv(table, tmp_path / name)
    assert (tmp_path / name).read_bytes() == content
    wb.to_csv(table, output_path := write_file("output.csv", "old", tmp_path))
    assert "person:ada" in output_path.read_text()
