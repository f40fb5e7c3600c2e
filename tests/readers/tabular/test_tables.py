import io
import json
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.core.errors import WorkbenchError
from workbench.readers import InputFile, ReadOptions, read_files, read_frame, read_table

CLEAN_CSV = (
    'id,date,city,text\n007,2024-03-05,São Tomé,"Ada left, twice."\n8,2024-04-17,NA,Bo fell.\n'
)
SEMICOLON_CSV = (
    "id;date;city;text\n007;2024-03-05;São Tomé;Ada left, twice.\n8;2024-04-17;NA;Bo fell.\n"
)
EXPECTED_ROWS = [
    ("007", datetime(2024, 3, 5), {"city": "São Tomé"}, "Ada left, twice."),
    ("8", datetime(2024, 4, 17), {"city": "NA"}, "Bo fell."),
]
RECORDS = [
    {"id": "007", "date": "2024-03-05", "where": {"city": "São Tomé"}, "text": "Ada left, twice."},
    {"id": 8, "date": "2024-04-17", "where": {"city": "NA"}, "text": "Bo fell."},
]


def get_rows(result):
    assert not result.problems
    return [
        (document.id.rpartition("#")[2], document.date, document.fields, document.text)
        for document in result.documents
    ]


def get_fields(result):
    return [document.fields for document in result.documents]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_CSV,
        CLEAN_CSV.encode("utf-8-sig"),
        SEMICOLON_CSV.replace("\n", "\r\n").encode("cp1252"),
        SEMICOLON_CSV.replace(";", "\t").encode("utf-16"),
        SEMICOLON_CSV.replace(";", "|"),
        "sep=;\n" + SEMICOLON_CSV,
        "Incidents, 2024;;;\n;;;\n" + SEMICOLON_CSV + ";;;\n\n",
        "Incidents\nExported,2024-05-01\n\n" + CLEAN_CSV.replace("\n8", "\n\n8"),
        CLEAN_CSV.replace("id,date,city,text", " ID,Date , CITY,Text"),
        CLEAN_CSV.replace("\n", ",,\n"),
        CLEAN_CSV.replace("\n8", "\nid,date,city,text\n8"),
        CLEAN_CSV.replace("id,", ",id,").replace("007", "0,007").replace("\n8", "\n1,8"),
        CLEAN_CSV + "Total,,,2\n",
        f"```csv\n{CLEAN_CSV}```\n",
    ],
)
def test_a_table_in_any_csv_dialect_gives_the_same_rows(read_file, content):
    assert get_rows(read_file("t.csv", content)) == EXPECTED_ROWS


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, RECORDS)),
        "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-16"),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
        json.dumps(RECORDS, indent=0),
        json.dumps({"count": 2, "results": RECORDS}),
        json.dumps({"took": 3, "hits": {"total": {"value": 2}, "hits": RECORDS}}),
        json.dumps({"links": [{"rel": "self"}] * 3, "open": RECORDS[:1], "closed": RECORDS[1:]}),
        json.dumps({row["id"]: {k: v for k, v in row.items() if k != "id"} for row in RECORDS}),
        json.dumps(
            pd.json_normalize(RECORDS).rename(columns={"where.city": "city"}).to_dict("list")
        ),
        pd.DataFrame(RECORDS).to_json(),
        pd.DataFrame(RECORDS).to_json(orient="split"),
        json.dumps([RECORDS[0], {key.upper(): value for key, value in RECORDS[1].items()}]),
    ],
)
def test_json_in_any_layout_gives_the_same(read_file, content):
    assert get_rows(read_file("t.json", content)) == EXPECTED_ROWS


def test_spreadsheets_parquet_and_dataframes_give_the_same(read_file, create_workbook):
    data = [
        ["Incidents"],
        [],
        [None, "ID", "Date", "City", "Text"],
        [None, "007", date(2024, 3, 5), "São Tomé", "Ada left, twice."],
        [None, 8, date(2024, 4, 17), "NA", "Bo fell."],
    ]
    workbook = create_workbook(notes=[["Read me"], ["Exported today"]], data=data, hidden=data)
    frame = pd.DataFrame(RECORDS).astype({"id": str, "date": "datetime64[s]"})
    frame.to_parquet(parquet := io.BytesIO())
    assert (
        get_rows(read_file("t.xlsx", workbook))
        == get_rows(read_file("t.parquet", parquet.getvalue()))
        == EXPECTED_ROWS
    )
    assert get_rows(read_frame(frame.set_index("id"), ReadOptions())) == EXPECTED_ROWS


def test_rows_of_several_sheets_are_given_distinct_ids_and_one_can_be_chosen(
    read_file, read_failure, create_workbook
):
    workbook = create_workbook(May=[["text"], ["Ada left."]], June=[["text"], ["Bo left."]])
    assert [document.id for document in read_file("t.xlsx", workbook).documents] == [
        "t.xlsx#May/1",
        "t.xlsx#June/1",
    ]
    assert [
        document.text for document in read_file("t.xlsx", workbook, sheet="june").documents
    ] == ["Bo left."]
    assert "['May', 'June']" in read_failure("t.xlsx", workbook, sheet="July")


def test_an_encrypted_workbook_says_so_and_opens_with_its_password(
    read_file, read_failure, create_workbook
):
    from msoffcrypto.format.ooxml import OOXMLFile

    workbook = create_workbook(data=[["text"], ["Ada left."]])
    OOXMLFile(io.BytesIO(workbook)).encrypt("sesame", encrypted_stream := io.BytesIO())
    assert "encrypted" in read_failure("t.xlsx", encrypted_stream.getvalue())
    assert (
        read_file("t.xlsx", encrypted_stream.getvalue(), passwords="sesame").documents[0].text
        == "Ada left."
    )


def test_no_value_is_missing_or_a_number(tmp_path):
    (tmp_path / "t.csv").write_text("code\nNA\nnan\nnull\nNone\n007\n")
    attributes = wb.ingest(tmp_path).frequencies()["attribute"].tolist()
    assert attributes == ["code:007", "code:na", "code:nan", "code:none", "code:null"]


def test_a_dataframes_gaps_are_blank_and_its_numbers_stay_as_shown():
    columns = {"n": [7, None], "x": np.float32([0.1, 2]), "tags": [["a", pd.NA], pd.NaT]}
    result = read_frame(pd.DataFrame(columns, index=["p", "q"]), ReadOptions())
    assert get_fields(result) == [{"n": "7", "x": "0.1", "tags": ["a"]}, {"x": "2"}]
    assert [document.id for document in result.documents] == ["p", "q"]


def test_prose_is_text_labels_are_not_and_the_note_says_so(read_file):
    result = read_file(
        "t.csv",
        "Report No,Event Date,Title,Firm,Customer ID,What happened\n"
        "17,2024-03-05,Fall From A Ladder,Acme Holding Inc.,4,A ladder slipped on ice.\n",
    )
    assert result.notes == [
        "t.csv: Column roles: text: title, what happened; id: report no; date: event date; "
        "title: title; attributes: firm, customer id."
    ]


def test_a_long_label_that_recurs_is_not_prose(read_file):
    label = "Makers of wire rope and chain not elsewhere classified"
    assert (
        get_fields(read_file("t.csv", "industry\n" + f"{label}\n" * 3)) == [{"industry": label}] * 3
    )


def test_a_table_of_one_column_keeps_its_bare_commas(read_file):
    result = read_file("t.csv", "Narrative\nAda left, twice.\nBo fell, once.\n")
    assert [document.text for document in result.documents] == [
        "Ada left, twice.",
        "Bo fell, once.",
    ]


def test_named_roles_take_several_texts_and_rename_fields(read_file):
    table = "k,a,b,Town,x\n1,Ada,Bo,Oslo,y\n"
    [row] = read_file("t.csv", table, id="K", text=["a", "b"], fields={"town": "City"}).documents
    assert (row.id, row.text, row.fields) == ("t.csv#1", ["Ada", "Bo"], {"city": "Oslo"})


@pytest.mark.parametrize("option", [{"text": "body"}, {"split": {"body": ","}}])
def test_a_wrong_column_lists_the_right_ones(read_failure, option):
    assert "id, date, city, text" in read_failure("t.csv", CLEAN_CSV, **option)


@pytest.mark.parametrize("header", [2, [1, 2]])
def test_names_that_repeat_under_two_header_rows_are_never_merged(read_file, header):
    table = "Crashes,,,,\nsite,Driver,,Rider,\n,name,age,name,sex\nOslo,Ada,30,Bo,m\n"
    assert get_fields(read_file("t.csv", table, header=header)) == [
        {"site": "Oslo", "driver.name": "Ada", "age": "30", "rider.name": "Bo", "sex": "m"}
    ]


def test_names_that_repeat_in_one_header_row_are_never_merged(read_file):
    assert get_fields(read_file("t.csv", "name,Name\nAda,Bo\n")) == [
        {"name": "Ada", "name (2)": "Bo"}
    ]


def test_a_table_without_a_header_numbers_its_columns(read_file):
    assert get_fields(read_file("t.csv", "Ada,Bo\n", header=0)) == [
        {"column 1": "Ada", "column 2": "Bo"}
    ]


def test_nested_names_clash_by_table_and_not_by_row(read_file):
    table = '{"to": {"city": "Oslo"}}\n{"from": [{"city": "Bern"}, {"city": "Rome"}]}'
    assert get_fields(read_file("t.jsonl", table)) == [
        {"to.city": "Oslo"},
        {"from.city": ["Bern", "Rome"]},
    ]


def test_a_caption_is_no_header_but_a_header_may_have_a_gap(read_file):
    table = "Exported,2024-05-01,\nname,,city\nAda,x,Oslo\nBo,y,Bern\n"
    assert get_fields(read_file("t.csv", table))[0] == {
        "name": "Ada",
        "column 2": "x",
        "city": "Oslo",
    }


def test_a_nested_id_that_repeats_is_an_attribute(read_file):
    assert get_fields(read_file("t.jsonl", '{"author": {"id": 7}}\n' * 2)) == [{"id": "7"}] * 2


def test_lists_are_split_and_empty_lists_yield_nothing_by_default_or_by_option(read_file):
    table = 'injury,cause,place\n",Cut,Burn",[],"Oslo, Norway"\n",Burn",Ice,"Bern, Switzerland"\n'
    default_result = read_file("t.csv", table)
    assert "split in: injury." in default_result.notes[0]
    result = read_file("t.csv", table, split={"injury": ","}, missing={"cause": ["[]"]})
    assert get_fields(result)[0] == {"injury": ["Cut", "Burn"], "place": "Oslo, Norway"}
    assert len(result.notes) == 1 and get_fields(result) == get_fields(default_result)
    assert get_fields(read_file("t.csv", table, split=False))[0] == {
        "injury": ",Cut,Burn",
        "cause": "[]",
        "place": "Oslo, Norway",
    }


def test_split_never_cuts_the_text(read_file):
    assert get_rows(read_file("t.csv", CLEAN_CSV, split=",")) == EXPECTED_ROWS


def test_rows_with_the_same_id_are_all_kept(read_file):
    result = read_file("t.csv", "id,text\n1,Ada.\n1,Bo.\n")
    assert [document.id for document in result.documents] == ["t.csv#1", "t.csv#1 (2)"]


def test_a_bad_line_or_row_is_skipped_alone(read_file):
    for name, table, expected_message in [
        ("t.jsonl", '{"text": "Ada."}\n{"text": \n{"text": "Bo."}', "Line 2"),
        ("t.csv", "id,text\n1,Ada.\n2,Cy, Di, Ed, Flo.\n3,Bo.\n", "Row 3 has 5 cells"),
    ]:
        result = read_file(name, table)
        assert [document.text for document in result.documents] == ["Ada.", "Bo."]
        assert expected_message in result.problems[0].message


@pytest.mark.parametrize("next_row", ["2,Bo.\n", '2,"Bo."\n'])
def test_a_quote_left_open_never_merges_rows(read_file, next_row):
    result = read_file("t.csv", 'id,text\n1,"Ada.\n' + next_row)
    assert [document.text for document in result.documents] == ["Ada.", "Bo."]
    assert "Row 2 has a stray quote" in result.notes[0]


def test_a_cell_may_be_longer_than_the_csv_modules_limit(read_file):
    assert len(read_file("t.csv", "id,text\n1," + "word " * 50_000).documents[0].text) == 250_000


def test_rows_of_a_sheet_are_numbered_as_in_the_spreadsheet(read_file, create_workbook):
    workbook = create_workbook(data=[[], [], [None, "date", "n"], [], [None, "soon", 0]])
    assert "'soon' in row 5" in read_file("t.xlsx", workbook).problems[0].message


def test_records_that_each_have_their_own_keys_are_refused_past_the_limit(read_failure):
    assert "too wide" in read_failure("t.jsonl", "".join(f'{{"k{n}": 1}}\n' for n in range(8000)))


def test_a_note_that_files_share_is_given_once():
    files = [InputFile(name, name, b"text\nAda.") for name in ("a.csv", "b.csv")]
    assert [len(result.notes) for result in read_files(files, ReadOptions())] == [1, 0]


def test_a_namelist_saved_by_excel_reads_like_the_clean_file(tmp_path):
    content = "My names;\r\n;\r\nCategory;VALUE\r\ncity;São Tomé \r\n;\r\ncode;NA\r\n"
    (tmp_path / "n.csv").write_bytes(content.encode("cp1252"))
    assert read_table(tmp_path / "n.csv").to_dict("index") == {
        4: {"category": "city", "value": "São Tomé"},
        6: {"category": "code", "value": "NA"},
    }
    with pytest.raises(WorkbenchError, match=r"n\.csv: It needs a header row with .*aliases"):
        read_table(tmp_path / "n.csv", ["aliases"])


def test_json_says_what_it_leaves_out_around_its_records(read_file):
    result = read_file("t.json", json.dumps({"page": {"next": 2}, "data": RECORDS}))
    assert result.notes[0] == "t.json: The rows are those of data. Left out: page.next."


def test_a_single_json_record_is_not_mistaken_for_the_wrapper_of_its_tags(read_file):
    [row] = read_file("t.json", '{"body": "Ada left the quay.", "tags": [{"tag": "a"}]}').documents
    assert (row.text, row.fields) == ("Ada left the quay.", {"tag": "a"})


def test_the_notes_under_a_report_are_no_rows_and_hide_no_separator(read_file):
    footer = "\n\nOpen cases\nCopyright\nConfidential\nGenerated by Ada\n"
    result = read_file("t.csv", "case,site,crew\n1,Oslo,A\n2\n" + footer)
    assert get_fields(result) == [{"case": "1", "site": "Oslo", "crew": "A"}, {"case": "2"}]
    assert "from row 6" in result.notes[0]


def test_a_last_text_without_fields_is_not_taken_for_a_note(read_file):
    result = read_file("t.csv", "text,site,crew\nA ladder fell on Ada.,Oslo,A\n,,\nBo fell.,,\n")
    assert [document.text for document in result.documents] == ["A ladder fell on Ada.", "Bo fell."]


def test_bare_quotes_between_tabs_merge_no_rows(read_file):
    result = read_file("t.tsv", 'id\ttext\n1\t"Stop, he said.\n2\tA pipe of 6"\n')
    assert [document.text for document in result.documents] == ['"Stop, he said.', 'A pipe of 6"']
    assert read_file("t.tsv", 'id\ttext\n1\t"Ada.\nBo."\n').documents[0].text == "Ada.\nBo."


def test_a_header_that_looks_like_data_gets_a_note(read_file):
    assert "header=0" in read_file("t.csv", "1,A ladder fell on Ada.\n2,Bo fell.\n").notes[0]


def test_a_label_merged_over_rows_holds_for_each_and_a_text_counts_once(read_file):
    import openpyxl

    sheet = (workbook := openpyxl.Workbook()).active
    text = "A ladder fell on the quay."
    for row in [], [None, "site", "who", "text"], [None, "Oslo", "Ada", text], [None, None, "Bo"]:
        sheet.append(row)
    for cells in "B3:B5", "D3:D4":
        sheet.merge_cells(cells)
    workbook.save(data := io.BytesIO())
    assert [row[2:] for row in get_rows(read_file("t.xlsx", data.getvalue()))] == [
        ({"site": "Oslo", "who": "Ada"}, text),
        ({"site": "Oslo", "who": "Bo"}, None),
    ]


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLON_CSV.replace(";", "\t"),
        "<table><tr><td colspan=4>Incidents<tr><td>"
        + SEMICOLON_CSV.replace(";", "<td>").replace("\n", "<tr><td>"),
    ],
)
def test_text_or_html_exported_as_xls_is_the_table_that_excel_shows(read_file, content):
    assert get_rows(read_file("t.xls", content)) == EXPECTED_ROWS


def test_html_in_a_text_cell_is_read_as_a_page(read_file):
    result = read_file(
        "t.csv", "post\n<p>Ada left&nbsp;Oslo</p><p>Bo <b>fell</b>.</p>\nIf <b> fails.\n"
    )
    assert [document.text for document in result.documents] == [
        "Ada left Oslo\n\nBo fell.",
        "If <b> fails.",
    ]


def test_the_columns_of_ticket_and_survey_exports_get_their_roles(read_file):
    table = (
        "opened_at,Summary,What went wrong?\n2024/03/05 9:15:00 AM GMT+1,Pump 3 leaks,a worn seal"
    )
    assert get_rows(read_file("t.csv", table)) == [
        ("1", datetime(2024, 3, 5, 8, 15), {}, ["Pump 3 leaks", "a worn seal"])
    ]


@pytest.mark.parametrize(("other_name", "day"), [("Date Opened", 2), ("CreatedDate", 2), ("x", 9)])
def test_a_due_date_dates_the_row_only_if_nothing_else_does(read_file, other_name, day):
    [document] = read_file("t.csv", f"Due Date,{other_name}\n2020-06-09,2020-06-02\n").documents
    assert document.date.day == day
