"""What the doctests and the tests share."""

import pytest

import workbench as wb


@pytest.fixture(scope="session")
def mary():
    """The corpus of Saffron's worked example."""
    text = "Mary and John both work at Acme. Mary works in San Jose with Bob."
    names = {"person": ["mary", "john", "bob"], "company": ["acme"], "city": ["san jose"]}
    return wb.ingest([wb.Document("1", text)], namelist=names)


@pytest.fixture(autouse=True)
def _doctest_names(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        corpus = request.getfixturevalue("mary")
        doctest_namespace.update(wb=wb, corpus=corpus, ingest=wb.ingest, Document=wb.Document)
