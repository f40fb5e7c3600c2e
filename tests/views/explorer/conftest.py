import pytest
from lxml import html


@pytest.fixture(scope="session")
def parse_panel():
    """Return a function that returns an explorer's panel as an element tree."""

    def parse_html(explorer, name):
        if name == "graph":
            explorer._resize_graph(800, 500)  # As the browser does when the graph is visible.
        return html.fromstring(f"<div>{explorer.get_panel(name)}</div>")

    return parse_html


@pytest.fixture(scope="session")
def read_sentences(parse_panel):
    """Return a function that lists the sentences of the evidence panel."""
    return lambda explorer: [
        element.text_content()
        for element in parse_panel(explorer, "evidence").find_class("wb-text")
    ]


@pytest.fixture(scope="session")
def read_total(parse_panel):
    """Return a function that returns the heading of the evidence, such as "2 sentences"."""
    return lambda explorer: parse_panel(explorer, "evidence").find_class("wb-total")[0].text


@pytest.fixture(scope="session")
def read_counts():
    """Return a function that maps the table's rows, such as "ada+bo", to their counts."""

    def map_rows_to_counts(explorer):
        rows = explorer.frame.filter(["attribute", "a", "b", "c"]).to_numpy()
        keys = ["+".join(name.partition(":")[2] for name in row) for row in rows]
        return dict(zip(keys, explorer.frame["count"], strict=True))

    return map_rows_to_counts
