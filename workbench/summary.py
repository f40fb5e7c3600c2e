"""The summary of a corpus: what failed, what was read and what was extracted."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from workbench.core.errors import Problem
from workbench.core.formatting import format_count, replace_control_characters
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.queries.frame_tables import build_categories_table
lazy from workbench.core.rendering import render_template

MAX_SECTION_LINES = 12
MAX_CATEGORIES = 20
#: The last notes are totals, so a truncated section retains this many of its final lines.
_TAIL_LINE_COUNT = 4


class Summary(NamedTuple):
    headline: str
    sections: dict[str, list[str]]


def build_summary(
    corpus: IndexedCorpus, template_name: str, problems: Sequence[Problem]
) -> Summary:
    """Return the headline and the non-empty sections, with the problems first."""
    resources = corpus.resource_table.loc[corpus.resource_mask, ["status", "date"]]
    categories = build_categories_table(corpus)
    status_counts = resources["status"].value_counts().drop("ok", errors="ignore")
    statuses = ", ".join(f"{count:,} {status}" for status, count in status_counts.items())
    headline = (
        f"Corpus of {format_count(len(resources), 'resource')}{statuses and f' ({statuses})'}, "
        f"{format_count(len(corpus.incidence), 'observation')} and "
        f"{format_count(categories['attributes'].sum(), 'distinct attribute')}"
    )
    problem_lines = [f"{problem.source}: {problem.message}" for problem in problems]
    sections = {
        "Problems": _truncate_lines(problem_lines, "problems"),
        "Template": [template_name],
        "Steps": [textwrap.shorten(step, 200) for step in corpus.steps],
        "Dates": _format_date_range(resources["date"]),
        "Categories": _format_categories(categories[categories["level"] == "segment"]),
        "Fields": _format_categories(categories[categories["level"] == "resource"]),
        "Read": _truncate_lines(corpus.notes, "notes"),
    }
    return Summary(headline, {heading: lines for heading, lines in sections.items() if lines})


def format_text(summary: Summary) -> str:
    """Return `summary` for a terminal."""
    rows = [
        textwrap.fill(
            replace_control_characters(line),
            width=100,
            initial_indent=f"  {'' if line_number else heading:12}",
            subsequent_indent=" " * 14,
        )
        for heading, lines in summary.sections.items()
        for line_number, line in enumerate(lines)
    ]
    return "\n".join([summary.headline, *rows])


def format_html(summary: Summary) -> str:
    """Return `summary` for a notebook."""
    return render_template("summary.html", **summary._asdict())


def _format_date_range(dates: pd.Series) -> list[str]:
    if dates.isna().all():
        return []
    undated = f", and {dates.isna().sum():,} undated" if dates.hasnans else ""
    return [f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}{undated}"]


def _format_categories(categories: pd.DataFrame) -> list[str]:
    rows = categories.head(MAX_CATEGORIES)[["category", "attributes"]].itertuples(False)
    labels = [f"{name} ({count:,})" for name, count in rows]
    if len(categories) > len(labels):
        labels.append(f"and {len(categories) - len(labels):,} more in .categories")
    return [", ".join(labels)] if labels else []


def _truncate_lines(lines: Sequence[str], attribute_name: str) -> list[str]:
    if len(lines) <= MAX_SECTION_LINES:
        return list(lines)
    ellipsis = f"... {len(lines) - MAX_SECTION_LINES:,} more in .{attribute_name}"
    return [*lines[: MAX_SECTION_LINES - _TAIL_LINE_COUNT], ellipsis, *lines[-_TAIL_LINE_COUNT:]]
