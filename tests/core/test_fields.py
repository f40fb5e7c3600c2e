import datetime as dt

import numpy as np
import pandas as pd
import pytest

import workbench as wb


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.1 + 0.2, "0.3"),
        (np.float32(0.1), "0.1"),
        (7.0, "7"),
        (True, "true"),
        (dt.datetime(2024, 3, 5), "2024-03-05"),
    ],
)
def test_a_dataframe_cell_and_a_document_field_count_the_same(value, expected):
    frame = pd.DataFrame({"text": ["Ice fell."], "level": [value]})
    document = wb.Document("1", "Ice fell.", fields={"level": value})
    for corpus in (wb.ingest(frame, text="text", fields="level"), wb.ingest([document])):
        assert corpus.frequencies(category="level")["attribute"].tolist() == [f"level:{expected}"]
