"""How often each entry of a namelist matches."""

import pandas as pd

from workbench.corpus import Corpus
from workbench.extractors.namelist.extractor import get_entry_attributes
from workbench.index.frame_access import iter_frame_batches
from workbench.ingestion import ingest
from workbench.templates.template import Template


def namelist_hits(corpus: Corpus) -> pd.DataFrame:
    """Count the matches of every entry of the corpus's namelist.

    Returns
    -------
    DataFrame
        `category`, `value`, `aliases`, `hits` and `resources`, sorted by `hits`. Hits are mentions
        under any spelling, before the template negates, renames or drops anything.

    Examples
    --------
    >>> namelist_hits(corpus).head(2)
      category value aliases  hits  resources
    0   person  mary             2          1
    1   person  john             1          1
    """
    template = corpus.template
    is_relabeled = template.rename or template.merge or template.drop or template.keep is not None
    if is_relabeled or template.negation or corpus.steps:
        extractor_count = template.order.index("namelist") + 1 if len(template.namelist) else 0
        extractors = template.extractors[:extractor_count]
        unlabeled = Template("hits", extractors, None, language=template.language)
        corpus = ingest(corpus, template=unlabeled)
    tables = (batch.attributes for batch in iter_frame_batches(corpus))
    matches = pd.concat(table[table["extractor"] == "namelist"] for table in tables)
    counts = matches.groupby("code")["resource"].agg(hits="size", resources="nunique")
    entries = template.namelist.entries
    entry_codes = corpus.vocabulary.names.get_indexer(get_entry_attributes(entries))
    table = entries.join(counts.reindex(entry_codes, fill_value=0).reset_index(drop=True))
    return table.sort_values("hits", ascending=False, kind="stable", ignore_index=True)


def namelist_unused(corpus: Corpus) -> pd.DataFrame:
    """Return the `category`, `value` and `aliases` of the namelist entries that matched nothing.

    Examples
    --------
    >>> namelist_unused(ingest(corpus, namelist={"person": ["mary", "zoe"]}))
      category value aliases
    0   person   zoe
    """
    hits = namelist_hits(corpus)
    return hits.loc[hits["hits"] == 0, ["category", "value", "aliases"]].reset_index(drop=True)
