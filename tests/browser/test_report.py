"""The report, and so the graph that it shares with the explorer, in Chromium."""

from pathlib import Path

import pytest
from lxml import etree
from PIL import Image
from playwright.sync_api import expect

import workbench as wb

DATA_DIRECTORY = Path(__file__).parents[2] / "data"
LONG_NAME = "international brotherhood of electrical workers"
#: Returns each edge's link and a point on it: its middle or, if a node covers that, a third along.
EDGE_POINTS_SCRIPT = """(edges) => edges.map((edge) => {
    const frame = edge.ownerSVGElement.getBoundingClientRect();
    const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map(
        (name) => edge.firstElementChild[name].baseVal.value);
    const points = [1 / 2, 1 / 3].map(
        (share) => [frame.x + x1 + share * (x2 - x1), frame.y + y1 + share * (y2 - y1)]);
    const isFree = (point) => document.elementFromPoint(...point).localName !== "circle";
    return [edge.getAttribute("href"), ...points.find(isFree)];
})"""


@pytest.fixture(scope="module")
def sample():
    return wb.ingest(DATA_DIRECTORY / "reports", namelist=DATA_DIRECTORY / "names.csv")


@pytest.fixture
def open_report(browser, tmp_path):
    """Return a function that opens a report. The page must log no error and request nothing."""
    context, problems = browser.new_context(), []

    def write_and_open(corpus, *attributes, width=1280):
        path = wb.report(corpus, tmp_path / "report.html", *attributes)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 720})
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on(
            "request", lambda request: request.url.startswith("http") and problems.append(request)
        )
        page.goto(path.as_uri())
        return page

    yield write_and_open
    context.close()
    assert not problems


def get_center(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag_pointer(page, start, offset):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(start[0] + offset[0], start[1] + offset[1], steps=3)
    page.mouse.up()


@pytest.mark.parametrize("attributes", [(), ("noun:sling",)])
def test_a_click_on_each_link_opens_its_own_sentences(open_report, sample, attributes):
    page = open_report(sample, *attributes)
    edge_points = page.locator(".wb-edge").evaluate_all(EDGE_POINTS_SCRIPT)
    assert len(edge_points) > 30
    for link, x, y in edge_points:
        page.mouse.click(x, y)
        assert page.evaluate("location.hash") == link


def test_the_graph_can_be_dragged_zoomed_panned_and_downloaded(open_report, sample):
    page = open_report(sample, "noun:sling")
    circle, other_circle = (
        page.locator(".wb-node", has_text=name).locator("circle")
        for name in ("corvane rigging", "verb:snap")
    )
    (x, y), other_center = get_center(circle), get_center(other_circle)
    drag_pointer(page, (x, y), (-40, 25))
    assert get_center(circle) == pytest.approx((x - 40, y + 25), abs=1)
    assert (get_center(other_circle), page.evaluate("location.hash")) == (other_center, "")

    initial_x = other_circle.get_attribute("cx")
    page.mouse.wheel(0, -200)
    expect(other_circle).not_to_have_attribute("cx", initial_x)
    assert get_center(circle) == pytest.approx((x - 40, y + 25), abs=2)

    frame = page.locator(".wb-graph-frame").bounding_box()
    page.get_by_role("button", name="Fit the graph").click()
    drag_pointer(page, (frame["x"] + 2, frame["y"] + 2), (30, 30))
    assert get_center(other_circle) == pytest.approx([value + 30 for value in other_center], abs=1)

    with page.expect_download() as download:
        page.get_by_role("button", name="Download SVG").click()
    labels = etree.parse(download.value.path()).xpath("//*[local-name() = 'text']/text()")
    assert {"corvane rigging", "noun"} <= set(labels)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download PNG").click()
    with Image.open(download.value.path()) as image:
        assert image.width > 1000 and image.convert("L").getextrema()[0] < 50


def test_long_names_are_legible_at_400_pixels(open_report, sample):
    page = open_report(sample.merge({"company:corvane rigging": f"company:{LONG_NAME}"}), width=400)
    name = page.locator(".wb-table .wb-name", has_text=LONG_NAME).first
    assert name.evaluate("(element) => element.scrollWidth <= element.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    node = page.locator(".wb-node", has_text=LONG_NAME)
    assert node.locator("text").bounding_box()["height"] >= 12
    node.focus()
    expect(page.locator(".wb-readout")).to_contain_text(LONG_NAME)
