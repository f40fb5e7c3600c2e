import random

import pytest

import workbench as wb


@pytest.fixture(scope="module")
def topic_corpus():
    """Twelve topics of ten words each, with fields that go together more than any words do."""
    rng = random.Random(3)
    documents = [
        wb.Document(
            str(n),
            fields={"f": n % 2, "g": n % 2},
            segments=[
                [
                    wb.Attribute("xy"[word % 2], f"{topic}.{word}")
                    for word in rng.sample(range(10), 4)
                ]
                + [wb.Attribute("z", "the")]
                for topic in rng.sample(range(12), 2)
            ],
        )
        for n in range(400)
    ]
    return wb.ingest(documents, template="WS XML Raw")
