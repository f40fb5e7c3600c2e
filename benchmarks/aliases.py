"""Precision and recall of `find_aliases` on novels whose characters' aliases are listed.

The unit is a pair of names that are both listed for a character and both found at least twice. A
pair is correct if its names belong to one character. Each novel is a corpus of its own, and is
ingested twice: with each paragraph as a document, and as one document. In one document, extraction
has already merged the unambiguous short forms, so only the harder pairs remain.
"""

import argparse
import ast
import csv
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from measure import print_table

import workbench as wb
from workbench.core.attribute_names import split_attribute_name
from workbench.extractors.entities import EntityExtractor

MIN_COUNT = 2

type NamePairs = set[tuple[str, str]]


def normalize_name(name: str) -> str:
    return name.lower().replace(".", "")


def read_characters(path: Path) -> dict[str, str]:
    """Return the character id of each normalized alias."""
    with path.open(encoding="utf-8") as lines:
        return {
            normalize_name(alias): row["Character ID"]
            for row in csv.DictReader(lines)
            for alias in [row["Main Name"], *ast.literal_eval(row["Aliases"])]
        }


def find_pairs(texts: Sequence[str], characters: dict[str, str]) -> tuple[NamePairs, NamePairs]:
    """Return the pairs that `find_aliases` links, and those that `characters` does."""
    template = wb.Template("entities", extractors=[EntityExtractor()])
    documents = [wb.Document(str(index), text) for index, text in enumerate(texts)]
    corpus = wb.ingest(documents, template=template, language="en")
    canonical = dict(corpus.find_aliases()[["attribute", "canonical"]].to_numpy())
    counts: Counter[str] = Counter()
    clusters: dict[str, str] = {}
    # The frequencies are sorted, so a name gets the cluster of its commonest attribute.
    for attribute, count in corpus.frequencies(top=None)[["attribute", "count"]].to_numpy():
        name = normalize_name(split_attribute_name(attribute)[1])
        counts[name] += count
        clusters.setdefault(name, canonical.get(attribute, attribute))
    names = sorted(name for name in characters if counts[name] >= MIN_COUNT)
    pairs = list(combinations(names, 2))
    return (
        {(left, right) for left, right in pairs if clusters[left] == clusters[right]},
        {(left, right) for left, right in pairs if characters[left] == characters[right]},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds characters/")
    parser.add_argument("--novels", type=int, help="the number of novels to read")
    parser.add_argument("--errors", action="store_true", help="print the wrong and missed pairs")
    arguments = parser.parse_args()

    rows = []
    for unit in ("paragraph", "novel"):
        correct_count = actual_count = expected_count = 0
        for directory in sorted((arguments.data / "characters").iterdir())[: arguments.novels]:
            text = (directory / "novel_text.txt").read_text("utf-8")
            texts = text.split("\n\n") if unit == "paragraph" else [text]
            actual, expected = find_pairs(texts, read_characters(directory / "character_info.csv"))
            correct_count += len(actual & expected)
            actual_count += len(actual)
            expected_count += len(expected)
            if arguments.errors:
                print(directory.name, "wrong:", actual - expected, "missed:", expected - actual)
        precision, recall = correct_count / actual_count, correct_count / expected_count
        rows.append([unit, expected_count, 100 * precision, 100 * recall])
    print_table(["Document", "Listed pairs", "Precision", "Recall"], rows)


if __name__ == "__main__":
    main()
