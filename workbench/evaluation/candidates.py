"""The recurring names, nouns and terms of a corpus, as candidates for a namelist."""

import re

import pandas as pd

from workbench.core.arrays import NO_INDEX
from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.corpus import Corpus
from workbench.evaluation.mentions import read_mention_tables
from workbench.queries.word_categories import ENTITY_CATEGORIES, TERM_CATEGORY

#: The kind of suggestion for each category of keyword or entity.
KIND_BY_CATEGORY = {
    **dict.fromkeys(("name", *ENTITY_CATEGORIES), "name"),
    **dict.fromkeys(("noun", "unknown", "word"), "word"),
}
_PLAIN_PHRASE = re.compile(r"\w+(?: \w+)+")


def read_text_mentions(corpus: Corpus) -> tuple[pd.DataFrame, pd.Series]:
    """Return the mentions that have an offset, in text order, and the texts by `text_id`.

    The columns include `resource`, `text_id`, `start`, `end`, `extractor`, `category`, and a
    categorical `value` without its negation prefix.
    """
    occurrences, texts = read_mention_tables(corpus)
    mentions = occurrences[occurrences["start"] != NO_INDEX]
    codes, vocabulary = mentions["code"].to_numpy(), corpus.vocabulary
    values = vocabulary.values
    if corpus.template.negation:
        is_name = vocabulary.categories.isin(["name", *ENTITY_CATEGORIES])
        values = values.where(is_name, values.str.replace("^not? ", "", regex=True))
    mentions = mentions.assign(
        end=mentions["start"] + mentions["length"],
        category=vocabulary.categories[codes],
        value=pd.Categorical(values)[codes],
    )
    return mentions.reset_index(drop=True), texts["text"]


def find_candidates(corpus: Corpus, min_count: int = 2) -> pd.DataFrame:
    """Return the names, nouns and terms with at least `min_count` mentions, most frequent first.

    The columns are `kind`, `suggestion`, `mentions`, `resources`, `example`, and `attribute`: its
    most frequent name in `corpus`. An alias has the `canonical` and `reason` of `find_aliases`.
    """
    mentions, texts = read_text_mentions(corpus)
    is_entry = mentions["extractor"] == "namelist"
    kinds = mentions["category"].map(KIND_BY_CATEGORY)
    words = mentions.assign(kind=kinds, suggestion=mentions["value"])[kinds.notna() & ~is_entry]
    entry_categories = set(mentions.loc[is_entry, "category"].unique()) - set(KIND_BY_CATEGORY)
    terms = _find_term_mentions(corpus, entry_categories, min_count)

    table = pd.concat([_aggregate_mentions(rows, min_count) for rows in (words, terms)])
    table = table.sort_values("mentions", ascending=False, kind="stable")
    table["example"] = texts.array.take(table.pop("text_id").to_numpy())
    return table.merge(_find_unambiguous_aliases(corpus, table), "left", on="attribute")


def _find_term_mentions(corpus: Corpus, noun_categories: set[str], min_count: int) -> pd.DataFrame:
    """Return the mentions of the terms of `corpus`, in which `noun_categories` count as nouns."""
    corpus = corpus.merge(dict.fromkeys(noun_categories, "noun"))
    terms = corpus.find_terms(min_count=max(min_count, 1))
    mentions, texts = read_text_mentions(corpus.join_terms(terms))
    mentions = mentions[mentions["category"] == TERM_CATEGORY]
    columns = (
        texts.take(mentions["text_id"]),
        *(mentions[name] for name in ("start", "end", "value")),
    )
    spellings = [
        _format_entry_value(text[start:end], term)
        for text, start, end, term in zip(*(column.tolist() for column in columns), strict=True)
    ]
    return mentions.assign(kind="phrase", suggestion=spellings).dropna(subset="suggestion")


def _format_entry_value(text: str, term: str) -> str | None:
    """Return `text` with the last word of `term`, or None if it has punctuation.

    A term consists of lemmas ("sale tax"), but an entry matches inflections of its last word only.
    """
    words = normalize_value(text).replace("-", " ").split()
    value = " ".join([*words[:-1], term.replace("-", " ").split()[-1]])
    return value if _PLAIN_PHRASE.fullmatch(value) else None


def _find_unambiguous_aliases(corpus: Corpus, candidates: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of `find_aliases`, without the ambiguous surnames.

    A surname is retained if one full name has over half the mentions of all names that end in it.
    """
    aliases = corpus.find_aliases()[["attribute", "canonical", "reason"]]
    names = candidates[(candidates["kind"] == "name") & candidates["suggestion"].str.contains(" ")]
    surnames = names["suggestion"].str.replace(r".* ", "", regex=True)
    shares = names["mentions"] / names["mentions"].groupby(surnames).transform("sum")
    minority_names = names.loc[shares <= 0.5, "attribute"]
    return aliases[(aliases["reason"] != "surname") | ~aliases["canonical"].isin(minority_names)]


def _aggregate_mentions(mentions: pd.DataFrame, min_count: int) -> pd.DataFrame:
    keys = ["kind", "suggestion"]
    table = mentions.groupby(keys, as_index=False).agg(
        mentions=("resource", "size"),
        resources=("resource", "nunique"),
        text_id=("text_id", "first"),
    )
    category_counts = mentions.groupby([*keys, "category"], as_index=False).size()
    top_categories = category_counts.sort_values("size", kind="stable").drop_duplicates(
        keys, keep="last"
    )
    table = table[table["mentions"] >= min_count].merge(top_categories.drop(columns="size"))
    table = table.astype(dict.fromkeys([*keys, "category"], "str"))
    names = map(join_attribute_name, table.pop("category"), table["suggestion"], strict=True)
    table["attribute"] = pd.array(list(names), dtype="str")
    return table
