"""A fixed set of passages, on which the lab tries templates."""

from collections import Counter
from functools import lru_cache

from workbench.core.attribute_names import split_attribute_name
from workbench.core.document import Document
from workbench.corpus import Corpus
from workbench.evaluation.diff import Diff
from workbench.extractors.regex_extractor import Pattern, RegexExtractor
from workbench.templates.template import Template

#: Enough for the starting, previous and current template, and for an undo.
_CACHE_SIZE = 5


class Preview:
    """The results of templates on `documents`. A change of view alone extracts nothing again."""

    def __init__(self, documents: list[Document]) -> None:
        self.documents = documents
        self._corpora: list[Corpus] = []
        self._get_diff = lru_cache(_CACHE_SIZE)(Diff)
        self.count_pattern_values = lru_cache(None)(self._count_pattern_values)

    def apply_template(self, template: Template) -> Corpus:
        """Return the corpus of the passages under `template`."""
        corpus = next((cached for cached in self._corpora if cached.template is template), None)
        if corpus is None:
            frames = template.apply(self.documents)
            corpus = Corpus(frames, documents=self.documents, template=template)
        other_corpora = [cached for cached in self._corpora if cached is not corpus]
        self._corpora = [corpus, *other_corpora][:_CACHE_SIZE]
        return corpus

    def compare_templates(self, old: Template, new: Template) -> Diff:
        """Return the difference that `new` makes to the passages."""
        return self._get_diff(self.apply_template(old), self.apply_template(new))

    def _count_pattern_values(self, pattern: Pattern) -> Counter[str]:
        frames = Template("pattern", [RegexExtractor([pattern])], None).apply(self.documents)
        names = frames.attributes.loc[frames.attributes["extractor"] == "patterns", "attribute"]
        return Counter(split_attribute_name(name)[1] for name in names.tolist())
