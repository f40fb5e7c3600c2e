import tempfile
import warnings
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest

import workbench as wb
from workbench.workspace.connectors import directory
from workbench.workspace.storage.document_codec import encode_document


@pytest.fixture(autouse=True)
def _disable_quiet_periods(monkeypatch):
    """Most tests write complete files. The others set `settle` themselves."""
    quiet_periods = dict.fromkeys(directory.DEFAULT_QUIET_PERIODS, 0)
    monkeypatch.setattr(directory, "DEFAULT_QUIET_PERIODS", quiet_periods)


@pytest.fixture(scope="session")
def create_public_directory():
    """Return a function that creates a directory whose ancestors every user may traverse."""
    with ExitStack() as stack:

        def create_directory():
            parent = "/tmp" if Path("/tmp").is_dir() else None
            path = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent))).resolve()
            path.chmod(0o755)
            return path

        yield create_directory


@pytest.fixture
def tmp_path(create_public_directory):
    """Replace pytest's directory, whose mode 0700 would hide every file from other users."""
    return create_public_directory()


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def write_file(inbox):
    """Return a function that writes a file, by default in `inbox`, and returns its path."""

    def write_content(name, content, parent=inbox):
        path = parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_content


@pytest.fixture
def create_workspace(tmp_path, inbox):
    """Return a function that creates a workspace whose source is `inbox`."""

    def create_with_settings(**settings):
        workspace = wb.Workspace(tmp_path / "study")
        workspace.add_source("inbox", path=inbox, **settings)
        return workspace

    return create_with_settings


@pytest.fixture
def get_texts():
    """Return a function that maps each resource id to its text or, without one, its status."""

    def get_texts_by_id(workspace, **principals):
        return {
            document.id: document.text if document.status == "ok" else document.status
            for document in workspace.corpus(**principals).documents
        }

    return get_texts_by_id


@pytest.fixture
def assert_matches_ingest():
    """Return a function that compares a corpus with `ingest` of some files."""

    def compare_with_ingest(corpus, source_directory, **options):
        if not any(path.is_file() for path in source_directory.rglob("*")):
            assert corpus.resources.empty
            return
        with warnings.catch_warnings(action="ignore"):
            expected = wb.ingest(source_directory, **options)
        for table in ("resources", "segments", "texts", "attributes", "problems"):
            pd.testing.assert_frame_equal(
                getattr(corpus, table), getattr(expected, table), check_categorical=False
            )
        pd.testing.assert_frame_equal(corpus.pairs(), expected.pairs())
        assert list(map(encode_document, corpus.documents)) == list(
            map(encode_document, expected.documents)
        )

    return compare_with_ingest
