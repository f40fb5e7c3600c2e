from itertools import combinations

import matplotlib
import networkx as nx
import numpy as np
import pytest

import workbench as wb
from workbench.views.graph_layout import compute_layout


@pytest.mark.parametrize("around", [(), ("noun:sling",), ("noun:sling", "place:dry dock")])
@pytest.mark.parametrize("max_nodes", [40, 120])
def test_no_two_labels_of_a_graph_overlap(sample, around, max_nodes):
    figure = wb.plot_graph(sample, *around, max_nodes=max_nodes)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) > 15
    assert not [pair for pair in combinations(boxes, 2) if pair[0].overlaps(pair[1])]


def test_the_layout_does_not_depend_on_the_order_of_nodes_and_links(sample):
    graph, reversed_graph = sample.graph(), nx.Graph()
    reversed_graph.add_nodes_from(list(graph.nodes(data=True))[::-1])
    reversed_graph.add_edges_from((b, a, data) for a, b, data in list(graph.edges(data=True))[::-1])
    assert compute_layout(reversed_graph, (), 600, 400) == compute_layout(graph, (), 600, 400)


def test_a_graph_too_large_to_read_is_refused(sample):
    with pytest.raises(wb.WorkbenchError, match="max_nodes"):
        wb.plot_graph(sample, max_nodes=None, backbone=None)


def test_a_built_graph_can_be_coloured_by_community(office):
    figure = wb.plot_graph(office.graph(), colour="community")
    assert figure.axes[0].get_legend().get_texts()[0].get_text() == "community 0"


def test_the_heat_map_prints_each_count_in_its_cell(office):
    axes = wb.plot_crosstab(office.per("resource"), "person", "city").axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    cells = {names[int(text.get_position()[1])]: text.get_text() for text in axes.texts}
    assert cells == {"ada": "2", "bo": "2", "bob": "1", "cy": "1"}


def test_a_trend_by_category_has_a_line_each_and_mentions_the_undated(office):
    with pytest.warns(wb.WorkbenchWarning):
        figure = wb.plot_trend(office, by="person", freq="month", top=2)
    # February has no document, so it is a gap.
    series = [line.get_ydata() for line in figure.axes[0].lines]
    np.testing.assert_array_equal(series, [[1, np.nan, 1], [1, np.nan, 1]])
    assert figure.get_supxlabel() == "1 undated resource was left out."


def test_no_two_lines_of_a_trend_look_alike(sample):
    lines = wb.plot_trend(sample, by="noun", top=20).axes[0].lines
    assert len({line.get_color() for line in lines[:12]}) == 12
    assert len({(line.get_color(), line.get_marker()) for line in lines}) == 20


def test_a_trend_by_position_needs_no_dates(office):
    axes = wb.plot_trend(office, "ada", freq="position").axes[0]
    assert sum(bar.get_height() for bar in axes.patches) == 3
    assert axes.get_xticklabels()[0].get_text() == "0%"


def test_pictures_count_resources_for_a_set_with_a_field(accidents):
    axes = wb.plot_trend(accidents, "fall", "ice", freq="year").axes[0]
    assert ([bar.get_height() for bar in axes.patches], axes.get_ylabel()) == ([3, 2], "resources")
    figure = wb.plot_crosstab(accidents, "event", "hazard")
    assert figure.get_suptitle() == "event by hazard: resources"
    assert sorted(text.get_text() for text in figure.axes[0].texts) == ["1", "1", "5", "5"]
    assert wb.plot_associations(accidents, "ice").axes[0].texts[0].get_text() == "5 resources"
    edges = compute_layout(accidents.graph("ice"), (), 600, 400).edges
    assert [edge.weight for edge in edges] == [1, 5]


def test_a_forest_plot_draws_each_ratio_on_a_logarithmic_axis(accidents):
    table = accidents.compute_odds_ratios("fall", sort="odds_ratio")
    for figure in (
        wb.plot_odds_ratios(table),
        wb.plot_odds_ratios(accidents, "fall", sort="odds_ratio"),
    ):
        axes = figure.axes[0]
        assert [line.get_xdata()[0] for line in axes.lines[:2]] == pytest.approx([25, 1 / 25])
        assert axes.get_xscale() == "log"
        assert figure._repr_png_()[0].startswith(b"\x89PNG")
    with pytest.raises(wb.WorkbenchError, match="odds_ratio"):
        wb.plot_odds_ratios(accidents.pairs())


@pytest.mark.parametrize("colour", ["category", "community"])
def test_a_directed_network_is_drawn_with_arrows(office, colour):
    axes = wb.plot_graph(office.build_network("person", "city"), colour=colour).axes[0]
    assert sorted(text.get_text() for text in axes.texts) == ["ada", "bo", "bob", "oslo"]
    assert "1 node without a link" in axes.figure.get_supxlabel()
    assert len(axes.patches) == 3


def test_pictures_of_nothing_say_so(office):
    empty = office.where("bob", "cy")
    for figure in (
        wb.plot_graph(empty),
        wb.plot_associations(empty),
        wb.plot_crosstab(empty, "person", "city"),
        wb.plot_trend(empty),
    ):
        assert [text.get_text() for text in figure.axes[0].texts] == ["Nothing to draw."]
        assert figure._repr_png_()[0].startswith(b"\x89PNG")


def test_drawing_leaves_matplotlibs_settings_alone(office):
    before = matplotlib.rcParams["text.parse_math"], matplotlib.rcParams["font.size"]
    wb.plot_graph(office)
    assert (matplotlib.rcParams["text.parse_math"], matplotlib.rcParams["font.size"]) == before
