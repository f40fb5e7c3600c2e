from pathlib import Path

import pytest

import workbench as wb

DATA_DIRECTORY = Path(__file__).parents[2] / "data"


@pytest.fixture(scope="session")
def sample():
    return wb.ingest(DATA_DIRECTORY / "reports", namelist=DATA_DIRECTORY / "names.csv")


@pytest.fixture(scope="session")
def office():
    """Five sentences in three notes, of which the last is undated. Only names are extracted."""
    notes = [
        wb.Document("jan", "Ada met Bo in Oslo. Cy left.", date="2024-01-10"),
        wb.Document("mar", "Ada met Bo.\n\nBob saw Oslo.", date="2024-03-10"),
        wb.Document("undated", "Ada saw Cy."),
    ]
    names = wb.NamelistExtractor({"person": ["ada", "bo", "bob", "cy"], "city": ["oslo"]})
    return wb.ingest(notes, template=wb.Template("names", [names]))


@pytest.fixture(scope="session")
def accidents():
    """Twelve reports with a field. Ice goes with falls, and the first report has nine sentences."""
    rows = (
        [("Ice formed. " * 9, "fall")] + [("Ice formed.", "fall")] * 4 + [("A saw slid.", "fall")]
    )
    rows += [("Ice formed.", "cut")] + [("A saw slid.", "cut")] * 5
    documents = [
        wb.Document(f"r{index}", text, date=f"{2020 + index % 2}-06-01", fields={"event": event})
        for index, (text, event) in enumerate(rows)
    ]
    names = wb.NamelistExtractor({"hazard": ["ice", "saw"]})
    return wb.ingest(documents, template=wb.Template("hazards", [names]))


@pytest.fixture
def render_static_view(monkeypatch):
    """Return a function that returns the HTML that an explorer displays beside its widget."""

    def capture_output(explorer):
        outputs = []
        monkeypatch.setattr(
            "workbench.views.explorer.widget.display", lambda output, **_: outputs.append(output)
        )
        explorer._ipython_display_()
        return outputs[-1].data

    return capture_output


@pytest.fixture(autouse=True)
def draft_root(tmp_path, monkeypatch):
    """Keep each test's drafts out of the user's state directory."""
    directory = tmp_path / "drafts"
    monkeypatch.setattr("workbench.views.protocol.drafts.get_draft_root", lambda: directory)
    return directory


@pytest.fixture(scope="session")
def send_request():
    """Return a function that sends a request as the browser does, and returns the reply."""

    def send_to_widget(widget, action, /, *arguments, **keywords):
        replies = []
        widget.send = lambda reply, buffers: replies.append(reply | {"buffers": buffers})
        request = {"id": 1, "action": action, "arguments": arguments, "keywords": keywords}
        widget._handle_custom_msg(request, [])
        (reply,) = replies
        return reply

    return send_to_widget
