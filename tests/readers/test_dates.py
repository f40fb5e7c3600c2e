from datetime import datetime

import pytest

from workbench.core.errors import WorkbenchError
from workbench.readers import parse_dates


@pytest.mark.parametrize(
    "raw_date",
    [
        *("2021-03-15", "2021/3/15", "20210315", "15.03.2021", "3/15/2021", "3/15/21", "44270"),
        *("15 March 2021", "March 15th, 2021", "15-MAR-21", "Monday, 15 Mar. 2021", "1615766400"),
    ],
)
def test_a_day_is_read_however_it_is_spelled(raw_date):
    assert parse_dates([raw_date]) == [datetime(2021, 3, 15)]


@pytest.mark.parametrize(
    "raw_date",
    [
        *("2021-03-15T16:30:00+01:00", "2021-03-15 15:30", "3/15/2021 3:30 PM", "20210315153000"),
        *("Mon, 15 Mar 2021 10:30:00 -0500", "15.03.2021 15:30:00", "1615822200000"),
    ],
)
def test_times_are_given_in_utc(raw_date):
    assert parse_dates([raw_date]) == [datetime(2021, 3, 15, 15, 30)]


def test_a_column_has_one_format():
    assert parse_dates(["2021.0"]) == [datetime(2021, 1, 1)]
    assert parse_dates(["199901", "201012"]) == [datetime(1999, 1, 1), datetime(2010, 12, 1)]
    assert parse_dates(["01/02/2024", "", "02/13/2024"])[:2] == [datetime(2024, 1, 2), None]


@pytest.mark.parametrize("column", [["01/02/2024"], ["13/02/2024", "02/13/2024"], ["24-03-05"]])
def test_day_and_month_are_never_guessed(column):
    with pytest.raises(WorkbenchError, match="ambiguous: pass date_format='%d"):
        parse_dates(column)


def test_an_ambiguous_column_loses_only_its_dates_and_the_suggested_format_works(read_file):
    table = "date,text\n01.02.2024 09:30,Ada left.\n"
    result = read_file("t.csv", table)
    assert (result.documents[0].text, result.documents[0].date) == ("Ada left.", None)
    assert "'%d.%m.%Y %H:%M'" in result.problems[0].message
    [row] = read_file("t.csv", table, date_format="%d.%m.%Y %H:%M").documents
    assert row.date == datetime(2024, 2, 1, 9, 30)


def test_a_cell_that_is_no_date_is_named_unless_it_is_a_placeholder(read_file):
    table = "date,text\n2024-03-05,Ada left.\nunknown,Bo left.\n"
    assert "'unknown' in row 3" in read_file("t.csv", table).problems[0].message
    assert not read_file("t.csv", table, missing="Unknown").problems


@pytest.mark.parametrize(
    "raw_date",
    [
        *("2021/03/15 10:30:00 AM EST", "2021/03/15 4:30:00 PM CET", "2021-03-15 21:00 IST"),
        *("Mon Mar 15 15:30:00 +0000 2021", "Mon Mar 15 08:30:00 PDT 2021", "1615822200.000100"),
        *("Mon Mar 15 2021 16:30:00 GMT+0100 (Central European Time)", "1615822200000000"),
        "15 Mar 2021 16:30:00 CET",
    ],
)
def test_zone_names_and_social_media_timestamps_are_converted_to_utc(raw_date):
    assert parse_dates([raw_date]) == [datetime(2021, 3, 15, 15, 30)]


@pytest.mark.parametrize(
    "name", ["CreatedDate", "dateAdded", "pubDate", "created_utc", "Zeitstempel", "logged_at"]
)
def test_other_date_column_names_are_recognized(read_file, name):
    table = f"DueDate,{name},text\n2025-01-01,2021-03-15 15:30,Ada left.\n"
    assert read_file("t.csv", table).documents[0].date == datetime(2021, 3, 15, 15, 30)


@pytest.mark.parametrize(
    ("name", "value"),
    [("candidate", "25000"), ("RecordNumber", "1615822200"), ("BirthDate", "1990-01-31")],
)
def test_a_column_that_only_resembles_a_date_remains_an_attribute(read_file, name, value):
    [document] = read_file("t.csv", f"text,{name}\nAda left.,{value}\n").documents
    assert (document.date, document.fields) == (None, {name.lower(): value})


def test_a_zone_name_may_be_written_in_full():
    values = ["2020-06-15 10:00:00 Eastern Daylight Time", "2020-06-15 10:00:00 Nepal Time"]
    assert [date.hour for date in parse_dates(values)] == [14, 10]
