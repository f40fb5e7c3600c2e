from typing import Literal

import pytest

from workbench import WorkbenchError
from workbench.core.settings import Settings


class Source(Settings):
    url: str
    mode: Literal["copy", "move"] = "copy"


class Config(Settings):
    sources: list[Source]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"url": "a", "mod": "copy"}, "sources 1: .*'mod'.*'mode'"),
        ({"url": "a", "mode": "link"}, "'link'.*'copy' or 'move'"),
        ({}, "url.* required"),
        ({"url": ["user:secret@host"]}, "url.*string"),
    ],
)
def test_an_error_names_the_setting_and_quotes_no_free_form_value(source, expected):
    with pytest.raises(WorkbenchError, match=expected) as error:
        Config.parse_settings({"sources": [source]})
    assert "secret" not in str(error.value)
