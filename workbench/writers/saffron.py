"""The final resources of a corpus as Saffron XML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import pandas as pd

from workbench.core.arrays import NO_INDEX
from workbench.core.garbage_collection import pause_garbage_collection
from workbench.corpus import Corpus

_INVALID_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ROWS_PER_SLICE = 200_000


@pause_garbage_collection()
def to_xml(corpus: Corpus) -> str:
    """Return the extracted, segmented resources as Saffron XML, to be read with WS XML Raw.

    Several resources go under ``<rs>``. A character that XML forbids, such as a form feed, becomes
    a space, so offsets stay valid.

    Parameters
    ----------
    corpus
        The corpus, or a selection from it.

    Returns
    -------
    str
        A complete XML document.

    Examples
    --------
    >>> print(to_xml(corpus.where("bob").drop("person", "verb")))
    <?xml version="1.0" encoding="UTF-8"?>
    <r n="1">
      <ss>
        <s>
          <as>
            <a c="text">
              <v><![CDATA[Mary works in San Jose with Bob.]]></v>
              <exas>
                <exa c="city" o="14" l="8"><v><![CDATA[san jose]]></v></exa>
              </exas>
            </a>
          </as>
        </s>
      </ss>
    </r>
    """
    attribute_lines = _format_attributes(corpus)
    segment_numbers: dict[str, list[int]] = defaultdict(list)
    for resource, segment in _iter_rows(corpus.segments[["resource", "segment"]]):
        segment_numbers[resource].append(segment)

    resources = corpus.resources.query("status == 'ok'")
    resources = resources.assign(name=_remove_file_prefix(resources["resource"]))
    elements = []
    for resource, name, title, date in _iter_rows(resources[["resource", "name", "title", "date"]]):
        metadata = {"n": name, "title": title, "date": date if pd.isna(date) else date.isoformat()}
        xml_attributes = "".join(
            f" {key}={quoteattr(text)}" for key, text in metadata.items() if pd.notna(text)
        )
        segment_lines = []
        for segment in segment_numbers[resource]:
            lines = _wrap_lines("as", attribute_lines.pop((resource, segment), []))
            segment_lines += _wrap_lines("s", lines) or ["<s/>"]
        field_lines = _wrap_lines("as", attribute_lines[resource, NO_INDEX])
        lines = [f"<r{xml_attributes}>", *field_lines, *_wrap_lines("ss", segment_lines)]
        elements.append(replace_invalid_xml_characters("\n  ".join(lines) + "\n</r>"))
    body = elements if len(resources) == 1 else ["<rs>", *elements, "</rs>"]
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *body, ""])


def replace_invalid_xml_characters(text: str) -> str:
    """Replace each character that XML 1.0 forbids with a space."""
    return _INVALID_CHARACTERS.sub(" ", text)


def _format_attributes(corpus: Corpus) -> dict[tuple[str, int], list[str]]:
    """Return the lines of the ``<a>`` elements by resource and segment."""
    quote_category, format_value = cache(quoteattr), cache(_format_value_element)
    attribute_lines: dict[tuple[str, int], list[str]] = defaultdict(list)
    extraction_lines: dict[int, list[str]] = defaultdict(list)
    attributes = corpus.attributes.sort_values(["text_id", "start"], kind="stable")
    for resource, segment, category, value, text_id, start, length, _ in _iter_rows(attributes):
        category, value = quote_category(category), format_value(value)
        if text_id == NO_INDEX:
            attribute_lines[resource, segment].append(f"<a c={category}>{value}</a>")
        else:
            offsets = "" if start == NO_INDEX else f' o="{start}" l="{length}"'
            extraction_lines[text_id].append(f"    <exa c={category}{offsets}>{value}</exa>")
    for resource, segment, text_id, category, text in _iter_rows(corpus.texts):
        attribute_lines[resource, segment] += [
            f"<a c={quote_category(category)}>",
            f"  {_format_value_element(text)}",
            "  <exas>",
            *extraction_lines.pop(text_id, ()),
            "  </exas>",
            "</a>",
        ]
    return attribute_lines


def _iter_rows(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    """Yield rows as tuples, in slices, since a row takes far more memory as Python objects."""
    frame = frame.fillna(dict.fromkeys(frame.select_dtypes("Int32"), NO_INDEX))
    for start in range(0, len(frame), _ROWS_PER_SLICE):
        columns = frame[start : start + _ROWS_PER_SLICE].items()
        yield from zip(*(column.tolist() for _, column in columns), strict=True)


def _format_value_element(text: str) -> str:
    # A parser turns a literal carriage return into a line feed, even inside CDATA.
    if "]]>" in text or "\r" in text:
        return "<v>" + escape(text, {"\r": "&#13;"}) + "</v>"
    return f"<v><![CDATA[{text}]]></v>"


def _wrap_lines(tag: str, lines: list[str]) -> list[str]:
    return [f"<{tag}>", *(f"  {line}" for line in lines), f"</{tag}>"] if lines else []


def _remove_file_prefix(resource_ids: pd.Series) -> list[str]:
    """Return ids without their ``file#`` prefix if all share it, and otherwise unchanged."""
    parts = [resource_id.partition("#") for resource_id in resource_ids]
    if len({file for file, _, _ in parts}) == 1 and all(local_id for _, _, local_id in parts):
        return [local_id for _, _, local_id in parts]
    return resource_ids.tolist()
