import pytest

import workbench as wb


@pytest.fixture
def lab():
    texts = ["The ladder fell 12 feet. Mr. Darcy saw Darcy.", "A ladder hit Mr. Darcy and Darcy."]
    documents = [wb.Document(str(index), text) for index, text in enumerate(texts)]
    return wb.template_lab(wb.ingest(documents, template="WS XML Text"))
