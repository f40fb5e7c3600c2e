import pickle
import random

import pandas as pd
import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("entries", "text", "expected"),
    [
        ("zeta inc., st. paul", "Ada joined Zeta Inc. in St. Paul.", ["Zeta Inc.", "St. Paul"]),
        ("zeta inc., st. paul", "Zeta Inc is in St Paul", ["Zeta Inc", "St Paul"]),
        ("york, new york, new york times", "The New York Times left York.",
         ["New York Times", "York"]),
        ("a b, b c d, a", "a b c d", ["a", "b c d"]),
        ("WHO, US", "The WHO told us who left the US.", ["WHO", "US"]),
        ("U.S., UNICEF", "The u.s. and U.S. pay Unicef", ["U.S.", "Unicef"]),
        ("o'hara, zeta", "O’Hara sold Zeta’s plant.", ["O’Hara", "Zeta"]),
        ("macy’s, don, hara", "Don't tell O'Hara of Macy's.", ["Macy's"]),
        ("ana, josé", "Jose\u0301 saw the mañana report.", ["Jose\u0301"]),
        ("izmir, strasse", "İzmir has a Straße", ["İzmir", "Straße"]),
        ("c, c++, c#, .net, at&t", "AT&T uses C++, C# and .NET.", ["AT&T", "C++", "C#", ".NET"]),
        ("c, .net, t", "AT&T likes C++ in the end. Net gain: C.", ["C"]),
        ("rolls royce", "Rolls-Royce, Rolls  Royce, Rolls\xa0Royce",
         ["Rolls-Royce", "Rolls  Royce", "Rolls\xa0Royce"]),
        ("rolls-royce, x ray", "Rolls Royce x-ray Rolls-\nRoyce",
         ["Rolls Royce", "x-ray", "Rolls-\nRoyce"]),
        ("white house", "It was white--house and all. So white. House", []),
        ("san jose", "Ada flew to San\nJose with Bo.", ["San\nJose"]),
        ("san jose", "Ada flew to San\r\nJose with Bo.", ["San\r\nJose"]),
        ("san, san jose", "to San\n\nJose", ["San"]),
        ("rib, injury, william", "Mr. Williams had injuries to two ribs.", ["injuries", "ribs"]),
        ("bank, gate, foot", "Banks shut. Mr. Banks met Bill Gates. TWO FEET", ["Banks", "FEET"]),
        ("scissor lift, skidsteer, axe", "two Scissor Lifts, skidsteers, axes",
         ["Scissor Lifts", "skidsteers", "axes"]),
        ("wa, hi, new, doe, plan", "It was his news, as it does planes.", []),
        ("acme, bo", "Write to bo@acme.example or see https://acme.example/bo.", []),
        ("acme.com, acme", "Acme runs acme.com.", ["Acme", "acme.com"]),
        ("bo", "İzmir 🙂 hired Bo.", ["Bo"]),
        ("glad", "She was _glad_--so glad", ["glad", "glad"]),
        ("200, b-52", "1,200 B-52s", ["B-52s"]),
        ("US, u.n.", "The U.S. and the UN, un café for us", ["U.S.", "UN"]),
        ("NGO, PC, IT, AID", "NGOs and PCs, its AIDS, ITS", ["NGOs", "PCs"]),
        ("US, WHO, IT", "TELL US WHO BROKE IT. THE US EMBASSY RANG.", ["US"]),
        ("US, IT", "IT DESK\n\nUK, US, FR\n\nAsk IT STAFF about it.", ["IT", "US", "IT"]),
        ("josé garcía, rosé, Åre", "JOSE GARCIA and a rose are here", ["JOSE GARCIA"]),
        ("mcdonald's, we'll, covid-19", "McDonalds did well in COVID19", ["McDonalds", "COVID19"]),
        ("bo & sons, cy and co", "Bo and Sons, Cy & Co", ["Bo and Sons", "Cy & Co"]),
        ("zeta inc., j. k. bo", "Zeta, Inc and JK Bo", ["Zeta, Inc", "JK Bo"]),
    ],
)  # fmt: skip
def test_entries_match_whole_words_however_they_are_typeset(
    extract_matches, entries, text, expected
):
    names = wb.NamelistExtractor({"x": entries.split(", ")})
    assert [words for _, words in extract_matches(text, names)] == expected


def test_an_alias_counts_as_its_entry(extract_matches):
    names = wb.NamelistExtractor({"Company": {"Acme": ["acme corp"]}})
    assert extract_matches("Acme Corp bought Acme.", names) == [
        ("company:acme", "Acme Corp"),
        ("company:acme", "Acme"),
    ]


def test_a_listed_spelling_has_priority_over_one_that_is_derived(extract_matches):
    names = wb.NamelistExtractor({"x": ["Peña", "Pena", "Zeta, Inc."]})
    expected = ["x:peña", "x:pena", "x:zeta, inc."]
    assert [name for name, _ in extract_matches("Peña, Pena and Zeta Inc", names)] == expected


def test_an_exact_entry_has_priority_over_a_plural_and_uppercase_over_any_case(extract_matches):
    names = wb.NamelistExtractor({"a": ["glass", "it"], "b": ["glasses", "IT"]})
    assert [name for name, _ in extract_matches("glasses IT it", names)] == [
        "b:glasses",
        "b:it",
        "a:it",
    ]


def test_the_first_category_wins_a_spelling_and_the_conflict_is_listed(extract_matches):
    names = wb.NamelistExtractor({"person": ["Paris"], "city": {"lutetia": ["PARIS"]}})
    assert extract_matches("Paris", names) == [("person:paris", "Paris")]
    assert names.conflicts().to_numpy().tolist() == [["PARIS", "person:paris", "city:lutetia"]]


def test_matches_equal_those_of_a_plain_search(extract_matches):
    generator = random.Random(0)
    for _ in range(40):
        words = generator.choices(["qa", "qb", "qc"], k=25)
        entries = {
            tuple(generator.choices(["qa", "qb", "qc"], k=generator.randint(1, 4)))
            for _ in range(6)
        }
        unclaimed, expected = set(range(25)), {}
        for size in (4, 3, 2, 1):
            for start in range(26 - size):
                span = set(range(start, start + size))
                if tuple(words[start : start + size]) in entries and span <= unclaimed:
                    unclaimed -= span
                    expected[start] = " ".join(words[start : start + size])
        names = wb.NamelistExtractor({"x": [" ".join(entry) for entry in entries]})
        actual = [text for _, text in extract_matches(" ".join(words), names)]
        assert actual == [expected[start] for start in sorted(expected)]


def test_no_value_is_read_as_missing_or_as_a_number(extract_matches, tmp_path):
    path = tmp_path / "names.csv"
    path.write_text("category,value\nx,NA\nx,nan\nx,null\nx,None\nx,007\n")
    names = [
        name for name, _ in extract_matches("NA nan null None 007 7", wb.NamelistExtractor(path))
    ]
    assert names == ["x:na", "x:nan", "x:null", "x:none", "x:007"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_file_saved_by_excel_reads_as_the_clean_one(tmp_path, encoding):
    path = tmp_path / "names.csv"
    rows = ["Our names;;", ";;", "Category;VALUE;Aliases", 'Person; José ;"Pepe; Jo"', ";;"]
    path.write_bytes("\r\n".join(rows).encode(encoding))
    assert wb.NamelistExtractor(path) == wb.NamelistExtractor({"person": {"José": ["Pepe", "Jo"]}})


@pytest.mark.parametrize("cell", ["Zed; Zee", "Zed|Zee", "Zed, Zee", "Zed\nZee", ["Zed", "Zee"]])
def test_aliases_may_be_listed_in_any_usual_way(extract_matches, cell):
    table = pd.DataFrame({"Category": ["x", "x"], "Value": ["z", 7], "aliases": [cell, None]})
    names = [name for name, _ in extract_matches("Zed Zee 7", wb.NamelistExtractor(table))]
    assert names == ["x:z", "x:z", "x:7"]


def test_a_comma_inside_one_name_does_not_split_it(extract_matches):
    names = wb.NamelistExtractor(
        {"x": {"Ada Lee": "Lee, Ada", "z": "Zeta, Inc.", "p": ["Paris, Texas"]}}
    )
    text = "Lee, Ada of Zeta, Inc. in Paris, Texas. Lee left Paris for Orbit Inc."
    assert [name for name, _ in extract_matches(text, names)] == ["x:ada lee", "x:z", "x:p"]


def test_an_exported_namelist_reads_back(tmp_path):
    names = wb.NamelistExtractor({"x": {"@acme": ["=a", "b, c"], "007": [], "São": ["+1"]}})
    wb.to_csv(names.entries, tmp_path / "names.csv")
    assert wb.NamelistExtractor(tmp_path / "names.csv") == names


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["mary"], "cannot be a list"),
        (pd.DataFrame({"name": ["mary"]}), "needs one column named category"),
        (pd.DataFrame({"category": ["a", ""], "value": ["x", "y"]}), r"no category in row 1 \(y\)"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_an_invalid_namelist_error_names_the_cause(entries, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.NamelistExtractor(entries)


def test_adding_and_removing_give_new_lists():
    names = wb.NamelistExtractor({"firm": {"Acme": ["Acme Corp"]}, "city": ["Oslo"]})
    extended = names.add({"firm": {"acme": ["ACM"], "Zeta": []}})
    assert extended.entries.to_numpy().tolist() == [
        ["firm", "Acme", "Acme Corp; ACM"],
        ["firm", "Zeta", ""],
        ["city", "Oslo", ""],
    ]
    assert extended.remove("firm:acm", "zeta") == names == pickle.loads(pickle.dumps(names))
    assert extended.remove("firm").entries["value"].tolist() == ["Oslo"]
    with pytest.raises(wb.WorkbenchError, match="no entry, alias or category 'bergen'"):
        names.remove("bergen")


def test_not_applicable_is_a_placeholder_only_as_a_whole_cell(extract_matches):
    table = pd.DataFrame({"category": ["x"], "value": ["unknown"], "aliases": ["N/A"]})
    assert extract_matches("N/A", wb.NamelistExtractor(table)) == []
    names = wb.NamelistExtractor({"x": {"unknown": ["N/A"]}})
    assert extract_matches("N/A", names) == [("x:unknown", "N/A")]


def test_an_export_does_not_overwrite_a_namelist_file(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text("category,value\nx,ladder\n")
    corpus = wb.ingest([wb.Document("1", "The ladder fell.")], namelist=path)
    with pytest.raises(wb.WorkbenchError, match=r"names\.csv"):
        wb.to_csv(corpus.pairs(), path)


@pytest.mark.parametrize("name", ["person:darcy", "darcy"])
def test_removing_an_entry_retains_the_same_alias_of_another(name):
    names = wb.NamelistExtractor({"person": {"darcy": [], "mr. darcy": ["darcy"]}})
    assert names.remove(name) == wb.NamelistExtractor({"person": {"mr. darcy": ["darcy"]}})
