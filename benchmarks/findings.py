"""The quality of themes beside scikit-learn's, and the false discoveries of odds ratios.

Themes: each document gets one theme, with its fields hidden. The score is the normalized mutual
information (NMI) with one field, over the documents that have it. The peers get scikit-learn's bag
of words without English stop words, and a document takes its heaviest topic. A time covers fitting
and assigning, but neither tokenizing nor imports.

Odds ratios: the outcome is a random tenth of the documents, so every q-value under 0.05 is false.
"""

import json
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import measure_seconds, parse_data_directory, print_table
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score

import workbench as wb
from workbench.index.derivation import add_attributes

THEME_COUNT = 12
SHUFFLE_COUNT = 100


def read_labelled_texts(path: Path, field: str) -> pd.DataFrame:
    """Return the columns `text` and `label`. A placeholder label is the empty string."""
    records = map(json.loads, path.read_text("utf-8").splitlines())
    rows = [(record["text"], record["metadata"].get(field) or "") for record in records]
    return pd.DataFrame(rows, columns=["text", "label"]).replace({"label": {"[]": ""}})


def assign_topics(model, matrix) -> np.ndarray:
    return model.fit_transform(matrix).argmax(axis=1)


def assign_themes(corpus: wb.Corpus) -> np.ndarray:
    attributes = corpus.per("resource").assign_themes(THEME_COUNT).attributes
    themes = attributes[attributes["category"] == "theme"].set_index("resource")["value"]
    return themes.astype("str").reindex(corpus.resources["resource"]).fillna("").to_numpy()


def compare_themes(path: Path, field: str) -> list[object]:
    table = read_labelled_texts(path, field)
    corpus = wb.ingest([wb.Document(str(row), text) for row, text in table["text"].items()])
    counts = CountVectorizer(stop_words="english", min_df=2).fit_transform(table["text"])
    methods = [
        partial(assign_themes, corpus),
        partial(assign_topics, NMF(THEME_COUNT, random_state=0), counts),
        partial(
            assign_topics,
            NMF(THEME_COUNT, random_state=0),
            TfidfTransformer().fit_transform(counts),
        ),
        partial(assign_topics, LatentDirichletAllocation(THEME_COUNT, random_state=0), counts),
    ]
    is_labelled = (table["label"].str.strip() != "").to_numpy()
    scores, times = [], []
    for method in methods:
        results = []
        times.append(measure_seconds(lambda: results.append(method()), repeat=1))  # noqa: B023
        labels, themes = table["label"][is_labelled], results[0][is_labelled]
        scores.append(normalized_mutual_info_score(labels, themes))
    return [f"{path.stem}: {field}", *scores, times[0], times[-1]]


def count_false_discoveries(corpus: wb.Corpus, control: str | None) -> int:
    """Return the number of random outcomes for which any q-value is under 0.05."""
    generator, run_count = np.random.default_rng(0), 0
    for _ in range(SHUFFLE_COUNT):
        rows = np.flatnonzero(generator.random(corpus.count()) < 0.1)
        shuffled = add_attributes(corpus, rows, ["outcome:yes"] * len(rows), "shuffle")
        run_count += (
            shuffled.compute_odds_ratios("outcome:yes", control=control).q_value.min() < 0.05
        )
    return run_count


def main(data_directory: Path) -> None:
    warnings.simplefilter("ignore")
    osha_path = data_directory / "corpora" / "osha.jsonl"
    faa_path = data_directory / "corpora" / "faa_maintenance.jsonl"
    print_table(
        ["NMI", "Workbench", "NMF", "NMF on tf-idf", "LDA", "Workbench, s", "LDA, s"],
        (compare_themes(*case) for case in ((osha_path, "cause"), (faa_path, "phase"))),
    )
    corpus = wb.ingest(osha_path).per("resource")
    print_table(
        ["control", f"Runs of {SHUFFLE_COUNT} with a false discovery"],
        ([control, count_false_discoveries(corpus, control)] for control in (None, "industry_sic")),
    )


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
