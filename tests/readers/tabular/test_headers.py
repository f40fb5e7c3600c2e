import pytest


@pytest.mark.parametrize(
    "header",
    [
        "Site,Driver,Driver,Rider\nname,name,age,age\n",
        "Site,Driver,,Rider\nname,name,age,age\n\n",
        "Crashes\nSite,Driver,,Rider\nname,name,age,age\n",
    ],
)
def test_a_row_of_group_names_is_detected(read_file, header):
    result = read_file("t.csv", header + "Oslo,Ada,30,31\nBern,Bo,40,41\n")
    assert [document.fields for document in result.documents] == [
        {"site.name": "Oslo", "driver.name": "Ada", "driver.age": "30", "rider.age": "31"},
        {"site.name": "Bern", "driver.name": "Bo", "driver.age": "40", "rider.age": "41"},
    ]


@pytest.mark.parametrize("units", [",kg,", ",kg,m/s²", "[name],(kg),-", "text,kg,%"])
def test_a_row_of_units_is_no_resource_unless_header_says_so(read_file, units):
    table = f"site,load,speed\n{units}\nOslo,1.5,3\nBern,2,4\n"
    result = read_file("t.csv", table)
    assert [document.fields["load"] for document in result.documents] == ["1.5", "2"]
    assert "holds units" in result.notes[0] and "header=1" in result.notes[0]
    assert len(read_file("t.csv", table, header=1).documents) == 3


@pytest.mark.parametrize(
    "table",
    [
        "site,load\nOslo,heavy\nBern,2\n",
        "site,load,speed\n,n/a,n/a\nBern,2,4\n",
        "load\nheavy\n2\n",
        "name,name,age\nAda,Lund,NA\nBo,Berg,40\n",
        "name,name,age\nAda,Lund,unknown\nBo,Berg,40\n",
        "name,,text\nAda,x,Fine\nBo,y,The crane fell over at noon today.\n",
        "site,,crew\nOslo,x,A\nBern,y,B\n",
    ],
)
def test_a_first_data_row_that_resembles_a_header_row_is_retained(read_file, table):
    assert len(read_file("t.csv", table).documents) == 2


def test_an_option_may_omit_the_group_of_a_repeated_name(read_file):
    table = "Time,First,First,Second\nDate,Story,Seen,Story\n199901,Ada,x,Bo\n"
    result = read_file("t.csv", table, text=["Story", "second.story"], date="Date")
    assert result.documents[0].text == ["Ada", "Bo"]


def test_a_group_row_is_detected_without_numeric_columns(read_file):
    rows = "".join(f"Cook,Day,The oven number {n} caught fire at noon\n" for n in range(2))
    documents = read_file("t.csv", f"Person,Person,Event\nRole,Shift,Story\n{rows}").documents
    assert [document.fields for document in documents] == [{"role": "Cook", "shift": "Day"}] * 2


@pytest.mark.parametrize(("row", "count"), [("name,kPa,l/s,K", 2), ("Ada,absent,absent,sick", 3)])
def test_a_units_row_with_a_label_needs_three_different_units(read_file, row, count):
    assert len(read_file("t.csv", f"who,a,b,c\n{row}\nBo,1,2,3\nCy,4,5,6\n").documents) == count


def test_several_rows_above_the_header_share_one_note(read_file):
    notes = read_file("t.csv", "Falls\nNorth yard\nDraft\nsite,cause\nA,ice\nB,oil\n").notes
    assert len(notes) == 2 and "Rows 1 ('Falls') to 3" in notes[0]
