import networkx as nx
import pytest

import workbench as wb


@pytest.fixture(scope="module")
def mailbox():
    headers = [
        {"from": "ada", "to": "bo", "cc": ["bo", "cy"]},
        {"from": "ada", "to": "bo"},
        {"from": "bo", "to": ["ada", "di", "bo"]},
        {"from": "ed"},
    ]
    return wb.ingest(
        wb.Document(str(number), "Ice fell. Rain came.", fields=fields)
        for number, fields in enumerate(headers)
    )


def test_a_value_is_one_node_in_all_roles(mailbox):
    network = mailbox.build_network("from", ["to", "cc"])
    assert isinstance(network, nx.DiGraph)
    assert list(network) == ["ada", "bo", "cy", "di", "ed"]
    assert nx.get_edge_attributes(network, "weight") == {
        ("ada", "bo"): 2,
        ("ada", "cy"): 1,
        ("bo", "ada"): 1,
        ("bo", "bo"): 1,
        ("bo", "di"): 1,
    }
    assert network.edges["ada", "bo"]["count"] == len(mailbox.evidence("from:ada", "to:bo"))
    assert network.nodes["bo"] == {"category": "to", "count": 6, "resources": 3}


def test_a_network_follows_where_per_and_merge(mailbox):
    corpus = mailbox.where("from:ada").per("resource").merge({"cc:cy": "cc:cyrus"})
    counts = nx.get_edge_attributes(corpus.build_network("from", "cc"), "count")
    assert counts == {("ada", "bo"): 1, ("ada", "cyrus"): 1}


def test_within_one_category_nothing_links_to_itself(reports):
    network = reports.per("resource").build_network("person", "person")
    assert set(network.edges) == {("ada", "bo"), ("bo", "ada")}


def test_an_empty_selection_has_an_empty_network(mailbox):
    assert len(mailbox.where("from:ed", "to:bo").build_network("from", "to")) == 0
