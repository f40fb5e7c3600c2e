import pytest


@pytest.fixture(scope="session")
def read_turns(read_file):
    """Return a function that reads a transcript and returns its (speaker, text) pairs."""

    def read_speaker_turns(name, content):
        [document] = read_file(name, content).documents
        values = [{item.category: item.value for item in turn} for turn in document.segments]
        return [(turn.get("speaker"), turn["text"]) for turn in values]

    return read_speaker_turns
