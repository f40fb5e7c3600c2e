"""What namelists, patterns, the diff and the lab cost, as ratios within one run.

Every time is the best of three or more, on one core, with the models already loaded and the
default template.

- Namelist: `ingest` of sotu.jsonl and `pairs(top=100)`, without a namelist and with one of
  100,000 entries, which is read from a CSV file and indexed afresh each time. It holds the
  corpus's 2,000 commonest names; the rest are seeded pairs of its words, so that many matches
  start. The peer is spaCy's `PhraseMatcher` on lower case, with a blank pipeline, run once.
- Patterns: the built-in `RegexExtractor` alone, beside a scan of the text with the same patterns.
- Diff: applying an edited template to the ingested corpus, then `diff` with its table of
  attributes and the associations that moved most, beside an ingest of the file.
- Lab: one edit with its rendering, on a tenth of the corpus, all of it, and five copies.
"""

import random
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd
from measure import measure_alternately, measure_seconds, parse_data_directory, print_table

import workbench as wb
from workbench.extractors import builtin_patterns
from workbench.extractors.namelist import extractor as namelist

ENTRY_COUNT = 100_000
ROUND_COUNT = 3


def build_large_namelist(corpus: wb.Corpus) -> pd.DataFrame:
    def list_values(category: str) -> list[str]:
        return corpus.frequencies(category=category)["attribute"].str.partition(":")[2].tolist()

    names, nouns, choose_item = list_values("name"), list_values("noun"), random.Random(0).choice
    entries = dict.fromkeys(names[:2000])
    while len(entries) < ENTRY_COUNT:
        entries[f"{choose_item(names)} {choose_item(nouns)}"] = None
    return pd.DataFrame({"category": "entry", "value": list(entries)})


def run_phrase_matcher(values: list[str], texts: list[str]) -> None:
    import spacy.matcher

    nlp = spacy.blank("en")
    matcher = spacy.matcher.PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add("entry", list(nlp.tokenizer.pipe(values)))
    for document in nlp.tokenizer.pipe(texts):
        matcher(document)


def measure_namelist(path: Path, corpus: wb.Corpus) -> Iterator[tuple]:
    def time_ingest(names: Path | None) -> float:
        namelist._build_index.cache_clear()
        return measure_seconds(
            lambda: wb.ingest(path, namelist=names, workers=1).pairs(top=100), repeat=1
        )

    entries = build_large_namelist(corpus)
    with tempfile.TemporaryDirectory() as directory:
        entries.to_csv(file := Path(directory, "names.csv"), index=False)
        base_seconds, namelist_seconds = measure_alternately(
            lambda: time_ingest(None), lambda: time_ingest(file), rounds=ROUND_COUNT
        )
    yield "No namelist", base_seconds, 1.0
    yield f"{ENTRY_COUNT:,} entries", namelist_seconds, namelist_seconds / base_seconds
    texts = [text for document in corpus.documents for text in document.texts]
    spacy_seconds = measure_seconds(
        lambda: run_phrase_matcher(entries["value"].tolist(), texts), repeat=1
    )
    yield "spaCy `PhraseMatcher`, matching only", spacy_seconds, spacy_seconds / base_seconds


def measure_patterns(path: Path) -> tuple:
    corpus = wb.ingest(path, template="WS XML Raw", workers=1)
    text = "\n\n".join(text for document in corpus.documents for text in document.texts)
    template = wb.Template("patterns", [wb.RegexExtractor()], segment=None)
    patterns = [pattern for group in builtin_patterns.compile_rules(False) for pattern, _ in group]
    extractor_seconds = measure_seconds(lambda: wb.ingest(corpus, template=template, workers=1))
    scan_seconds = measure_seconds(
        lambda: [pattern.findall(text) for pattern in patterns], repeat=1
    )
    return path.name, extractor_seconds, scan_seconds, scan_seconds / extractor_seconds


def measure_diff(path: Path, corpus: wb.Corpus) -> Iterator[tuple]:
    def apply_and_diff(template: wb.Template) -> None:
        changes = wb.diff(corpus, wb.ingest(corpus, template=template, workers=1))
        _ = changes.attributes, changes.associations()

    names = {"country": ["mexico", "spain", "great britain", "united states"], "topic": ["war"]}
    edits = {
        "Five names": {"namelist": names},
        "A pattern": {"patterns": {"year": r"\b1[89]\d\d\b"}},
        "Drop adverbs": {"drop": ["adverb"]},
        "Paragraphs for sentences": {"segment": "paragraph"},
    }
    jobs = [partial(wb.ingest, path, workers=1)]
    jobs += [partial(apply_and_diff, corpus.template.derive(**edit)) for edit in edits.values()]
    times = measure_alternately(
        *(partial(measure_seconds, job, repeat=1) for job in jobs), rounds=ROUND_COUNT
    )
    for name, time in zip(["An ingest", *edits], times, strict=True):
        yield name, time, time / times[0]


def measure_lab(corpus: wb.Corpus) -> Iterator[tuple]:
    originals, edit_numbers = list(corpus.documents), count()
    copies = [
        replace(document, id=f"{document.id}-{n}") for n in range(5) for document in originals
    ]
    for documents in (originals[::10], originals, copies):
        lab = wb.template_lab(wb.ingest(documents, workers=1))
        size = sum(len(text) for document in documents for text in document.texts) / 1e6
        yield (
            size,
            measure_seconds(lambda lab=lab: lab.add_name(f"topic {next(edit_numbers)}", "war")),
        )


def main() -> None:
    corpora = parse_data_directory(__doc__) / "corpora"
    sotu = corpora / "sotu.jsonl"
    corpus = wb.ingest(sotu, workers=1)
    print_table(["Namelist", "Seconds", "Ratio"], measure_namelist(sotu, corpus))
    print_table(
        ["Patterns", "Ours, seconds", "Scanning, seconds", "Times faster"],
        map(measure_patterns, [sotu, corpora / "osha.jsonl"]),
    )
    print_table(["Apply to all and diff", "Seconds", "Ratio"], measure_diff(sotu, corpus))
    print_table(["Lab, million characters", "Seconds per edit"], measure_lab(corpus))


if __name__ == "__main__":
    main()
