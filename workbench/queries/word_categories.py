"""The roles that the built-in extractors' categories have in terms and first screens."""

from collections.abc import Collection

from workbench.core.arrays import BoolArray
from workbench.index.vocabulary import Vocabulary

#: The category of a joined term.
TERM_CATEGORY = "term"
#: The last word of a term. `word` is any word of a language that has no tagger.
HEAD_CATEGORIES = ("noun", "name", "unknown", "word")
#: The other words of a term.
MODIFIER_CATEGORIES = (*HEAD_CATEGORIES, "adjective")
#: Single words, as opposed to entities, namelist entries and fields.
KEYWORD_CATEGORIES = (*MODIFIER_CATEGORIES, "verb", "adverb")
#: Numbers, times and codes, which mean little without their context.
LITERAL_CATEGORIES = ("number", "date", "time", "timezone", "alphanum")
#: The types of name that `EntityExtractor` assigns.
ENTITY_CATEGORIES = ("person", "organization", "location")


def match_any_category(vocabulary: Vocabulary, categories: Collection[str]) -> BoolArray:
    """Return a mask of the attributes in `categories`, which the vocabulary need not have."""
    return vocabulary.categories.isin(list(categories))
