"""Damaged files end in results or in messages of our own, never in an exception's name."""

import random
import re

import pytest

from workbench.templates.builtin import TEMPLATES

SEED_FILES = {
    "a.idx": '#DREREFERENCE a\n#DRESECTION 0\n#DRETITLE T\n#DREDATE 2024/03/05\n#DREFIELD x="1"\n'
    "#DRECONTENT\nAda left.\n#DREENDDOC\n#DREREFERENCE b\n#DREDATE 17\n#DREENDDOC\n#DREENDDATA\n",
    "a.xml": '<rs><r n="1" date="2024-03-05"><as><a c="x"><v>y</v></a></as><ss><s><as><a c="text">'
    '<v>Ada left. Bo too.</v><exas><exa c="p" o="10" l="2"><v>bo</v></exa></exas></a></as></s></ss>'
    '</r><r n="2"/></rs>',
    "b.xml": "<D><DOCUMENT><DREREFERENCE>a</DREREFERENCE><DREDATE>2024/03/05</DREDATE><X a='1'>"
    "<Y>2</Y></X><DRECONTENT>Ada left.</DRECONTENT></DOCUMENT></D>",
    "a.csv": 'Title,,\nid,date,text\n1,13/02/2024,"Ada, Bo"\n2,5 May 2024 3:30 pm,Cy\n',
    "a.jsonl": '{"id": 1, "date": "2024-03-05", "a": {"b": [1, {"c": null}]}}\n{"text": "Ada."}\n',
}
EDGE_CASE_TOKENS = [
    "-1",
    "9" * 30,
    "\0",
    "\n",
    "é",
    "²",
    "&x;",
    "<![CDATA[",
    '"',
    "\\ud83d",
    "#DRE",
]


def mutate_text(text, generator):
    tokens = re.findall(r"<[^>]*>|\w+|\W" if generator.random() < 0.5 else r"\w+|\W", text)
    for _ in range(generator.randint(1, 3)):
        start = generator.randrange(len(tokens))
        replacement = generator.choice(
            [[], [generator.choice(tokens)], [generator.choice(EDGE_CASE_TOKENS)]]
        )
        tokens[start : start + generator.choice([0, 1, 1, 2, 5])] = replacement
    return "".join(tokens)


@pytest.mark.parametrize("name", SEED_FILES)
def test_mutated_input_gives_results_or_clear_errors(read_file, name):
    generator = random.Random(1)
    documents = []
    for _ in range(1000):
        result = read_file(name, text := mutate_text(SEED_FILES[name], generator))
        assert not [p for p in result.problems if p.message.startswith("Reading failed")], text
        assert result.problems or not result.failed
        documents += result.documents
    assert {document.status for document in documents} >= {"ok"}
    for template in ("WS XML Raw", "WS XML Text"):
        assert len(TEMPLATES[template].apply(documents).resources) == len(documents)
