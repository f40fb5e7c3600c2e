import pytest


@pytest.fixture(scope="session")
def read_blocks(read_file):
    """Return a function that reads a file without problems and returns its text blocks."""

    def read_text_blocks(name, content, **options):
        result = read_file(name, content, **options)
        assert not result.problems
        return result.documents[0].text.split("\n\n")

    return read_text_blocks
