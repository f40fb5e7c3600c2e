"""Suggesting entries and aliases for a namelist."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from workbench.core.attribute_names import get_categories, get_values, normalize_value
from workbench.core.validation import validate_choice, validate_count
from workbench.corpus import Corpus
from workbench.evaluation.candidates import find_candidates
from workbench.evaluation.entry_matcher import EntryMatcher
from workbench.evaluation.word_similarity import ContextVectors
from workbench.extractors.namelist.entries import list_spellings
from workbench.extractors.namelist.extractor import NamelistExtractor, get_entry_attributes
from workbench.extractors.namelist.phrase_hashes import hash_phrases
from workbench.nlp.lexicon import load_lexicon
from workbench.queries.word_categories import ENTITY_CATEGORIES

KINDS = ("alias", "name", "phrase", "word")
COLUMNS = ["suggestion", "kind", "mentions", "resources", "alias_of", "category", "example"]


def namelist_suggestions(
    corpus: Corpus,
    kind: str | None = None,
    *,
    containing: str = "",
    like: str | None = None,
    min_count: int = 2,
    top: int | None = 50,
) -> pd.DataFrame:
    """Suggest entries for the namelist, from the keywords and entities that it does not match.

    Parameters
    ----------
    kind
        ``"name"``, ``"alias"``, ``"phrase"`` (a recurring noun phrase) or ``"word"`` (a noun).
    containing
        Only the suggestions that contain this text.
    like
        A category of the namelist. The suggestions are then those used most like its entries, with
        a `similarity` column from 0 to 1.
    min_count, top
        The minimum number of mentions, and the maximum number of rows of each kind.

    Returns
    -------
    DataFrame
        `suggestion`, `kind`, `mentions`, `resources`, `alias_of`, `category` and `example`.
        `alias_of` is the entry or other name that it probably spells, and `category` is a guess,
        such as a name's entity type. A shared surname is no proof of an alias: read the example.

    Raises
    ------
    WorkbenchError
        If `kind`, `like` or `top` is invalid.

    Examples
    --------
    >>> text = "Mr. Darcy bowed. They thanked Darcy. We all liked Darcy."
    >>> novel = ingest([Document("1", text)], namelist={"person": ["mr. darcy"]})
    >>> namelist_suggestions(novel)[["suggestion", "kind", "mentions", "alias_of"]]
      suggestion   kind  mentions          alias_of
    0      darcy  alias         2  person:mr. darcy
    """
    namelist = corpus.template.namelist
    table = relate_to_namelist(find_candidates(corpus, min_count), namelist)
    if like is not None:
        table = rank_by_similarity(table, ContextVectors(corpus), namelist, like)
    if kind is not None:
        table = table[table["kind"] == validate_choice("kind", kind, KINDS)]
    table = table[table["suggestion"].str.contains(normalize_value(containing), regex=False)]
    if top is not None:
        table = table.groupby("kind").head(validate_count("top", top))
    if like is None:
        return table[COLUMNS].sort_values("kind", kind="stable", ignore_index=True)
    return table[[*COLUMNS, "similarity"]].reset_index(drop=True)


def rank_by_similarity(
    suggestions: pd.DataFrame, vectors: ContextVectors, namelist: NamelistExtractor, category: str
) -> pd.DataFrame:
    """Return the `suggestions` that share contexts with the entries of `category`, ranked."""
    entries = namelist.entries
    category = validate_choice("like", normalize_value(category), entries["category"].unique())
    seed_values = list_spellings(entries[entries["category"] == category]).map(normalize_value)
    table = suggestions[suggestions["alias_of"].isna()].drop_duplicates("suggestion")
    similarities = vectors.compute_similarities(seed_values).reindex(table["suggestion"])
    table = table.assign(category=category, similarity=similarities.to_numpy())
    return table[table["similarity"] > 0].sort_values("similarity", ascending=False, kind="stable")


def relate_to_namelist(candidates: pd.DataFrame, namelist: NamelistExtractor) -> pd.DataFrame:
    """Return the `candidates` that `namelist` lacks, with their `alias_of` and `category`."""
    entries = namelist.entries
    spellings = list_spellings(entries)
    is_entry = np.isin(hash_phrases(candidates["suggestion"]).key, hash_phrases(spellings).key)
    table = candidates[~is_entry]
    attributes = np.array(get_entry_attributes(entries), object)[spellings.index].tolist()
    # Reversed, so that the first entry with a spelling takes priority.
    entry_by_spelling = dict(
        zip(spellings.str.lower().tolist()[::-1], attributes[::-1], strict=True)
    )

    texts = table["suggestion"].tolist()

    def look_up_entries(spellings: Iterable[str]) -> pd.Series:
        return pd.Series(list(map(entry_by_spelling.get, spellings)), table.index, "str")

    # An entry that the candidate spells takes priority over another name in the corpus.
    spelled_entries = pd.Series(_match_entries(table, entry_by_spelling), table.index, "str")
    canonical_values = get_values(pd.Index(table["canonical"].fillna("")))
    canonicals = look_up_entries(canonical_values).fillna(table["canonical"])
    alias_of = spelled_entries.fillna(canonicals.where(canonical_values != table["suggestion"]))

    head_entries = look_up_entries(text.rpartition(" ")[2] for text in texts)
    current_categories = pd.Series(get_categories(pd.Index(table["attribute"])), table.index)
    is_entity = current_categories.isin(ENTITY_CATEGORIES) & (table["kind"] == "name")
    categories = pd.Series(get_categories(pd.Index(alias_of.fillna(head_entries))), table.index)
    return table.assign(
        kind=table["kind"].mask(alias_of.notna(), "alias"),
        alias_of=alias_of,
        reason=table["reason"].where(alias_of == canonicals, "spelling"),
        category=categories.mask(categories == "name").fillna(current_categories.where(is_entity)),
    )


def _match_entries(candidates: pd.DataFrame, entry_by_spelling: dict[str, str]) -> list[str | None]:
    """Return, for each candidate, the entry that it is probably another spelling of."""
    matcher = EntryMatcher(entry_by_spelling)
    texts = candidates["suggestion"].tolist()
    is_dictionary_word = load_lexicon().match_words(texts)
    # The noun "hill" is not Mrs. Hill.
    is_common_noun = is_dictionary_word & (candidates["kind"] == "word").to_numpy()
    return [
        None if is_excluded else matcher.find_entry(text)
        for text, is_excluded in zip(texts, is_common_noun, strict=True)
    ]
