"""Small corpora that tests in several directories share."""

import pytest

import workbench as wb


@pytest.fixture(scope="session")
def build_corpus():
    """Return a function that builds a corpus from segments such as "a b", in the category x."""

    def build_from_segments(*segments, fields=None):
        attributes = [[wb.Attribute("x", value) for value in text.split()] for text in segments]
        document = wb.Document("r", segments=attributes, fields=fields or {})
        return wb.ingest([document], template="WS XML Raw")

    return build_from_segments


@pytest.fixture
def extract_matches():
    """Return a function that lists the (attribute, matched text) pairs of some extractors."""

    def run_extractors(text, *extractors):
        table = wb.Template("test", extractors).extract(text)
        return list(zip(table["attribute"], table["text"], strict=True))

    return run_extractors


@pytest.fixture(scope="session")
def reports():
    rows = [
        ("a", "2020-01-15", "north", "The ladder slipped. Ada fell from the ladder.\n\nBo came."),
        ("b", "2020-03-31 18:00", "north", "Bo fell from the crane. The crane was old."),
        ("c", "2021-03-01", "south", "Ada checked the ladder and the café."),
        ("d", None, "south", "Cy sold a ladder."),
    ]
    documents = [
        wb.Document(id, text, date=date, fields={"site": site}) for id, date, site, text in rows
    ]
    return wb.ingest(
        documents, namelist={"person": ["ada", "bo", "cy"], "tool": ["ladder", "crane"]}
    )
