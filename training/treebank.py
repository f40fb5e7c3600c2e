"""Labelled sentences, and a reader for Universal Dependencies treebanks."""

from pathlib import Path
from typing import NamedTuple

#: The keyword category of each universal part-of-speech tag that has one.
CATEGORY_BY_POS = {"NOUN": "noun", "VERB": "verb", "ADJ": "adjective", "ADV": "adverb"}


class Token(NamedTuple):
    """A labelled word.

    `pos` is the universal tag and `tag` the Penn Treebank one. `head_index` is the index of its
    syntactic head among the sentence's tokens, or -1.
    """

    start: int
    end: int
    lemma: str
    pos: str
    tag: str
    head_index: int = -1


class Sentence(NamedTuple):
    """A text and its labelled words."""

    text: str
    tokens: list[Token]
    starts_paragraph: bool = False

    def get_form(self, token: Token) -> str:
        """Return the text of `token`."""
        return self.text[token.start : token.end]


def read_treebank(path: Path) -> list[Sentence]:
    """Return the sentences of a CoNLL-U file."""
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    return [_parse_sentence(block.split("\n")) for block in blocks]


def _parse_sentence(lines: list[str]) -> Sentence:
    """Align each word with the text. A word that is fused, like German "im", gets an empty span."""
    text = next(line for line in lines if line.startswith("# text = ")).removeprefix("# text = ")
    tokens: list[Token] = []
    offset = multiword_end = multiword_last_id = 0
    for line in lines:
        if line.startswith("#"):
            continue
        word_id, form, lemma, pos, tag, _, head, *_ = line.split("\t")
        if "-" in word_id:  # A multiword token, whose words follow.
            multiword_end = text.find(form, offset) + len(form)
            multiword_last_id = int(word_id.partition("-")[2])
        elif word_id.isdigit():  # Not an empty node, such as 8.1.
            limit = multiword_end if int(word_id) <= multiword_last_id else len(text)
            start = text.find(form, offset, limit)
            start, offset = (start, start + len(form)) if start >= 0 else (offset, offset)
            tokens.append(Token(start, offset, lemma.lower(), pos, tag, int(head) - 1))
            if int(word_id) == multiword_last_id:
                offset = max(offset, multiword_end)
    starts_paragraph = any(line.startswith(("# newpar", "# newdoc")) for line in lines)
    return Sentence(text, tokens, starts_paragraph)
