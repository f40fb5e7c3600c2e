"""Labelled themes: what a collection is about, as a table or as ``theme:`` attributes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.attribute_names import get_categories, join_attribute_name
from workbench.core.validation import OneOrMany, validate_count
from workbench.index.derivation import format_step
from workbench.index.incidence_builder import build_incidence
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.sparse import build_matrix_from_cells
from workbench.index.text_access import read_texts
from workbench.queries.assignment import replace_attributes
from workbench.queries.terms import join_terms
from workbench.queries.theme_model import fit_themes
from workbench.queries.word_categories import ENTITY_CATEGORIES, LITERAL_CATEGORIES, TERM_CATEGORY

THEME_CATEGORY = "theme"
MAX_FEATURES = 5_000
LABEL_TERM_COUNT, TABLE_TERM_COUNT = 3, 10
#: How much a category says about a subject. Any other, such as one of a namelist, has weight 1.
_CATEGORY_WEIGHTS = {
    "verb": 0.8,
    **dict.fromkeys(("adjective", "name", *ENTITY_CATEGORIES), 0.6),
    **dict.fromkeys(("adverb", "code", THEME_CATEGORY), 0.0),
    **dict.fromkeys((*LITERAL_CATEGORIES, "currency", "phone", "url"), 0.0),
}
#: Above 1, it keeps a word that occurs throughout the collection from heading a theme.
_IDF_EXPONENT = 1.25
#: An example has at least this many features if possible, so that it is a full sentence.
_MIN_EXAMPLE_FEATURES = 5


class _Theme(NamedTuple):
    name: str
    terms: list[str]
    rows: IntArray
    example_row: int


def find_themes(
    corpus: IndexedCorpus,
    theme_count: int = 12,
    *,
    category: OneOrMany | None = None,
    min_count: int = 2,
    top: int | None = None,
) -> pd.DataFrame:
    """Group the observations into themes by their words, terms and names.

    Fields are ignored, so they can be compared with the themes. The result is the same in every
    run, but one of many fair groupings: try another `theme_count`, and read the evidence.

    Parameters
    ----------
    theme_count
        The number of themes. A very small corpus may yield fewer.
    category
        Use only attributes of these categories.
    min_count
        Use only attributes in at least this many observations.
    top
        The number of rows.

    Returns
    -------
    pandas.DataFrame
        Largest first: `theme`, the attribute that `assign_themes` adds; its `count` and
        `resources`; `terms`, the ten most typical; and `example`, the most typical observation.

    Examples
    --------
    >>> texts = ["Ice on the steps.", "The steps had ice.", "Ice again.", "A blade.", "The blade."]
    >>> notes = ingest([Document(str(number), text) for number, text in enumerate(texts)])
    >>> notes.find_themes(2)["count"].tolist()
    [3, 2]
    """
    top = top if top is None else validate_count("top", top)
    themes = _extract_themes(corpus, theme_count, category, min_count)[:top]
    resource_rows = corpus.incidence.resource_rows
    table = pd.DataFrame(
        {
            "theme": [theme.name for theme in themes],
            "count": [len(theme.rows) for theme in themes],
            "resources": [len(np.unique(resource_rows[theme.rows])) for theme in themes],
            "terms": [", ".join(theme.terms) for theme in themes],
            "example": read_texts(corpus, np.array([theme.example_row for theme in themes], int)),
        }
    )
    return table.astype({"theme": "str", "count": int, "resources": int, "terms": "str"})


def assign_themes[C: IndexedCorpus](
    corpus: C, theme_count: int = 12, *, category: OneOrMany | None = None, min_count: int = 2
) -> C:
    """Return a corpus in which each observation has at most one ``theme:`` attribute.

    For one theme per document, call ``per("resource")`` first. Earlier assigned themes are
    replaced.

    Parameters
    ----------
    theme_count, category, min_count
        As in `find_themes`, which lists the same themes.

    Returns
    -------
    Corpus
    """
    themes = _extract_themes(corpus, theme_count, category, min_count)
    rows = np.concatenate([np.empty(0, int), *(theme.rows for theme in themes)])
    names = pd.Categorical.from_codes(
        np.repeat(np.arange(len(themes)), [len(theme.rows) for theme in themes]),
        pd.Index([theme.name for theme in themes], dtype="str"),
    )
    assigned_names = corpus.vocabulary.names[np.unique(corpus.assigned_attributes.codes)]
    old_names = assigned_names[get_categories(assigned_names) == THEME_CATEGORY].tolist()
    options = {"category": category, "min_count": None if min_count == 2 else min_count}
    step = format_step("assign_themes", theme_count, **options)
    return replace_attributes(corpus, old_names, rows, names, step)


def _extract_themes(
    corpus: IndexedCorpus, theme_count: int, category: OneOrMany | None, min_count: int
) -> list[_Theme]:
    """Return the non-empty themes, largest first."""
    validate_count("theme_count", theme_count, minimum=1)
    validate_count("min_count", min_count)
    values, vectors = _build_vectors(corpus, category, min_count)
    if not vectors.nnz:
        return []
    assignment = fit_themes(vectors, corpus.incidence.resource_rows, theme_count)
    # A term is typical of a theme if it weighs more there than in the other themes.
    centroids = assignment.centroids
    typicality = centroids * np.sqrt(centroids / np.maximum(centroids.sum(axis=0), 1e-12))
    example_scores = assignment.similarities + (np.diff(vectors.indptr) >= _MIN_EXAMPLE_FEATURES)
    sizes = np.bincount(assignment.themes[assignment.themes != NO_INDEX])
    themes: dict[str, _Theme] = {}
    for number in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]:
        rows = np.flatnonzero(assignment.themes == number)
        features = np.argsort(-typicality[number].round(6), kind="stable")
        features = features[np.isin(features, vectors[rows].indices, kind="table")]
        terms = values[features[: 2 * TABLE_TERM_COUNT]].unique()[:TABLE_TERM_COUNT].tolist()
        name = join_attribute_name(THEME_CATEGORY, ", ".join(terms[:LABEL_TERM_COUNT]))
        if name in themes:
            name = f"{name} ({len(themes) + 1})"
        themes[name] = _Theme(name, terms, rows, rows[example_scores[rows].argmax()])
    return list(themes.values())


def _build_vectors(
    corpus: IndexedCorpus, category: OneOrMany | None, min_count: int
) -> tuple[pd.Index, csr_array]:
    """Return the values of the features, and the tf-idf matrix (observations, features)."""
    if category is None and TERM_CATEGORY not in corpus.vocabulary.categories.categories:
        corpus = join_terms(corpus)
    vocabulary, incidence = corpus.vocabulary, corpus.incidence
    weights = vocabulary.match_categories(category).astype(float)
    if category is None:
        categories = vocabulary.categories
        category_weights = [_CATEGORY_WEIGHTS.get(name, 1.0) for name in categories.categories]
        weights *= np.array(category_weights)[categories.codes]
    counts = incidence.local.T @ np.ones(len(incidence), np.int32)
    codes = np.flatnonzero((weights > 0) & (counts >= max(min_count, 1)))
    codes = np.sort(codes[np.argsort(-counts[codes], kind="stable")[:MAX_FEATURES]])
    if corpus.unit == "segment":
        frequencies = incidence.local[:, codes]
    else:  # The term frequency of a paragraph or resource is the number of its segments.
        observations = corpus.row_mapping.observations
        shape = len(incidence), len(corpus.row_mapping.rows)
        grouping = build_matrix_from_cells(
            corpus.row_mapping.rows[observations], observations, shape
        )
        frequencies = grouping @ build_incidence(corpus.index).local[:, codes]
    frequencies.sort_indices()  # So that sums are rounded alike for any order of the documents.
    idf = np.log((len(incidence) + 1) / counts[codes]) ** _IDF_EXPONENT
    tf_idf = np.log(frequencies.data, dtype=np.float32) + 1
    tf_idf *= (idf * weights[codes]).astype(np.float32)[frequencies.indices]
    vectors = csr_array((tf_idf, frequencies.indices, frequencies.indptr), frequencies.shape)
    return vocabulary.values[codes], vectors
