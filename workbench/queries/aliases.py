"""Attributes that are spellings of one entity, across the documents of a corpus."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.core.arrays import IntArray
from workbench.core.validation import OneOrMany, validate_count
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.index.text_access import iter_text_batches, read_texts
from workbench.nlp.batch import Batch
from workbench.nlp.entity_decoder import EntityType
from workbench.nlp.entity_names import parse_person_name
from workbench.nlp.lexicon import load_lexicon
from workbench.queries.alias_clusters import (
    ENTITY_CATEGORIES,
    UNTYPED_CATEGORY,
    NameNode,
    link_organizations,
    link_spellings,
)
from workbench.queries.person_aliases import link_people

_COLUMN_TYPES = {
    "attribute": "str",
    "canonical": "str",
    "reason": "str",
    "confidence": "float64",
    "example": "str",
    "count": "int64",
}
#: The first pronoun after a name, unless a capitalized word or a quotation comes first. An object
#: pronoun mostly denotes somebody else, so "her" counts only before a longer word, as a possessive.
_PRONOUN_PATTERN = re.compile(
    r'[^A-Z"“”]{0,50}?\b(?:(he|his|himself)|she|herself|her(?=\s+(?!that|with|from)\w{4}))\b'
)


def find_aliases(
    corpus: IndexedCorpus,
    *,
    category: OneOrMany | None = None,
    min_count: int = 1,
    top: int | None = None,
) -> pd.DataFrame:
    """Return the attributes that are probably other names of one entity.

    The rows are proposals, and `merge` accepts the frame, edited or not. A name that several
    entities could share is left out. Two people with the same name cannot be told apart.

    Parameters
    ----------
    category
        The categories to search. The default is `person`, `organization`, `location` and `name`.
    min_count
        The minimum count of an alias.
    top
        The maximum number of rows.

    Returns
    -------
    pandas.DataFrame
        One row per alias, most frequent first: the `attribute`, the `canonical` attribute (the
        entity's most frequent name), the `reason` for the link, a `confidence` between 0 and 1
        that ranks the links, an `example` text, and the alias's `count`.

    Raises
    ------
    WorkbenchError
        If `category` is not in the corpus, or `min_count` or `top` is not a count.

    Examples
    --------
    >>> texts = ["Mr. Darcy bowed.", "Mr. Darcy left.", "Miss Darcy sang.", "She wrote to Darcy."]
    >>> novel = wb.ingest([wb.Document(str(index), text) for index, text in enumerate(texts)])
    >>> novel.find_aliases()[["attribute", "canonical", "reason"]].values.tolist()
    [['person:darcy', 'person:mr. darcy', 'surname']]
    """
    validate_count("min_count", min_count)
    if top is not None:
        validate_count("top", top)
    nodes = _build_nodes(corpus, category)
    _mark_lexicon_words(nodes)
    _mark_people(nodes)
    _count_pronouns(corpus, [node for node in nodes if node.is_person])
    link_spellings(nodes)
    link_organizations(nodes)
    link_people(nodes)

    links = [link for node in nodes if node.parent is None for link in _list_links(node)]
    links = [link for link in links if link[0].count >= min_count]
    links.sort(key=lambda link: (-link[0].count, link[0].category, link[0].value))
    links = links[:top]
    names = corpus.vocabulary.names
    examples = _read_examples(corpus, np.array([link[0].code for link in links], int))
    records = [
        (names[alias.code], names[canonical.code], reason, confidence, example, alias.count)
        for (alias, canonical, reason, confidence), example in zip(links, examples, strict=True)
    ]
    return pd.DataFrame(records, columns=list(_COLUMN_TYPES)).astype(_COLUMN_TYPES)


def _build_nodes(corpus: IndexedCorpus, category: OneOrMany | None) -> list[NameNode]:
    """Return a node for each attribute to search, in order of decreasing count and then of name."""
    vocabulary, counts = corpus.vocabulary, corpus.incidence.counts
    if category is None:
        is_selected = np.asarray(vocabulary.categories.isin(ENTITY_CATEGORIES))
    else:
        is_selected = vocabulary.match_categories(category)
    codes = np.flatnonzero(is_selected & (counts > 0))
    columns = (
        codes,
        vocabulary.categories[codes],
        vocabulary.values[codes].str.lower(),
        counts[codes],
    )
    nodes = [NameNode(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    nodes = [node for node in nodes if node.value.strip()]
    return sorted(nodes, key=lambda node: (-node.count, node.category, node.value))


def _mark_lexicon_words(nodes: Sequence[NameNode]) -> None:
    lexicon = load_lexicon()
    rows = lexicon.get_rows(pa.array([node.value for node in nodes], pa.large_string()))
    for node, row in zip(nodes, rows.tolist(), strict=True):
        node.is_in_lexicon, node.is_dictionary_word = row > 0, bool(lexicon.is_word[row])


def _mark_people(nodes: Sequence[NameNode]) -> None:
    """Set `is_person`, by the category, by an honorific, or else by the entity model."""
    typed_categories = set(ENTITY_CATEGORIES) - {UNTYPED_CATEGORY}
    # Beside typed entities, `name` means that the model has found no type.
    if any(node.category in typed_categories for node in nodes):
        typed_categories.add(UNTYPED_CATEGORY)
    undecided = []
    for node in nodes:
        if node.category in typed_categories:
            node.is_person = node.category == "person"
        elif parse_person_name(node.value).honorifics:
            node.is_person = True
        else:
            node.is_type_unknown = True
            undecided.append(node)
    if undecided:
        batch = Batch([node.value.title() for node in undecided])
        first_tokens, last_tokens, probabilities = batch.entity_spans
        starts, ends = batch.tokens.start[first_tokens], batch.tokens.end[last_tokens]
        indices = batch.starts.searchsorted(starts, "right") - 1
        is_person = probabilities.argmax(axis=1) == EntityType.PERSON
        for index, length in zip(indices[is_person], (ends - starts)[is_person], strict=True):
            # A single word, such as "Holt", may be an organization's short form as well.
            value = undecided[index].value
            undecided[index].is_person = " " in value and length >= len(value.rstrip("."))


def _count_pronouns(corpus: IndexedCorpus, nodes: Sequence[NameNode]) -> None:
    """Set the `pronoun_balance` of `nodes`, in one pass over the texts that mention them."""
    nodes_by_code = {node.code: node for node in nodes}
    codes = list(nodes_by_code)
    for batch in iter_text_batches(corpus, np.flatnonzero(corpus.incidence.match_any(codes))):
        texts, spans = batch.texts.tolist(), batch.spans[batch.spans["code"].isin(codes)]
        for position, code, end in spans[["position", "code", "end"]].to_numpy().tolist():
            if match := _PRONOUN_PATTERN.match(texts[position], end):
                nodes_by_code[code].pronoun_balance += 1 if match[1] else -1


def _list_links(root: NameNode) -> Iterator[tuple[NameNode, NameNode, str, float]]:
    """Yield each alias in the cluster of `root`, the canonical node, a reason and a confidence.

    The reason and confidence are those of the weakest link on the path between the two nodes.
    """
    members = root.list_members()
    category = root.infer_category()
    canonical = max(
        members, key=lambda node: (node.category == category, node.count, len(node.value))
    )
    canonical_path = _list_ancestors(canonical)
    for alias in members:
        if alias is not canonical:
            alias_path = _list_ancestors(alias)
            shared_nodes = set(alias_path) & set(canonical_path)
            path = [node for node in [*alias_path, *canonical_path] if node not in shared_nodes]
            weakest = min(path, key=lambda node: node.confidence)
            yield alias, canonical, weakest.reason, round(weakest.confidence, 2)


def _list_ancestors(node: NameNode) -> list[NameNode]:
    return [node, *(_list_ancestors(node.parent) if node.parent else [])]


def _read_examples(corpus: IndexedCorpus, codes: IntArray) -> list[str]:
    """Return the text of the first observation of each of `codes`."""
    first_rows = [corpus.incidence.find_rows([code])[0] for code in codes.tolist()]
    return read_texts(corpus, np.array(first_rows, int)).tolist()
