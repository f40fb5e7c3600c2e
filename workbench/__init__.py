"""Count what occurs with what in documents, and open the sentences behind every number.

Start with `ingest`, which returns a `Corpus`; `explore` opens that in a notebook.
"""

lazy from workbench.core.document import Attribute, Document, Span
lazy from workbench.core.errors import WorkbenchError, WorkbenchWarning
lazy from workbench.corpus import Corpus
lazy from workbench.evaluation.diff import diff
lazy from workbench.evaluation.namelist_statistics import namelist_hits, namelist_unused
lazy from workbench.evaluation.namelist_suggestions import namelist_suggestions
lazy from workbench.extractors.entities import EntityExtractor
lazy from workbench.extractors.keywords import WordNetExtractor
lazy from workbench.extractors.namelist.extractor import NamelistExtractor
lazy from workbench.extractors.regex_extractor import Pattern, RegexExtractor
lazy from workbench.extractors.spacy_extractor import SpacyExtractor
lazy from workbench.ingestion import ingest
lazy from workbench.templates.builtin import TEMPLATES
lazy from workbench.templates.examples import Example
lazy from workbench.templates.template import Template
lazy from workbench.views.explorer.explore import explore
lazy from workbench.views.highlight import align_concordance, highlight
lazy from workbench.views.lab.widget import template_lab
lazy from workbench.views.plots.graph import plot_graph
lazy from workbench.views.plots.tables import plot_associations, plot_crosstab, plot_odds_ratios
lazy from workbench.views.plots.trend import plot_trend
lazy from workbench.views.report import report
lazy from workbench.workspace import Item, Workspace
lazy from workbench.writers import export, to_csv, to_xml

__all__ = [
    "TEMPLATES",
    "Attribute",
    "Corpus",
    "Document",
    "EntityExtractor",
    "Example",
    "Item",
    "NamelistExtractor",
    "Pattern",
    "RegexExtractor",
    "SpacyExtractor",
    "Span",
    "Template",
    "WordNetExtractor",
    "WorkbenchError",
    "WorkbenchWarning",
    "Workspace",
    "align_concordance",
    "diff",
    "explore",
    "export",
    "highlight",
    "ingest",
    "namelist_hits",
    "namelist_suggestions",
    "namelist_unused",
    "plot_associations",
    "plot_crosstab",
    "plot_graph",
    "plot_odds_ratios",
    "plot_trend",
    "report",
    "template_lab",
    "to_csv",
    "to_xml",
]
