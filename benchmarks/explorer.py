"""The kernel's time for each action of the explorer, until the first paint and until the last.

The corpus is sotu.jsonl, repeated to more than `--observations`, as in queries.py. The first
paint is what the reply to a click waits for. The last includes the deferred panels, such as the
graph. The browser's work is not timed. Each action runs once, on a new explorer.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from measure import print_table
from queries import build_large_corpus

import workbench as wb
from workbench.views.explorer.widget import Explorer

START_ATTRIBUTE = "noun:war"
ACTIONS: dict[str, Callable[[Explorer], object]] = {
    "Type a letter": lambda explorer: explorer._render_suggestions("s"),
    "Choose an attribute": lambda explorer: explorer.choose("noun:tariff"),
    "Click a row": lambda explorer: explorer.select("noun:war", "noun:peace"),
    "Add a second attribute": lambda explorer: explorer.add("noun:peace"),
    "Show the concordance": lambda explorer: explorer.show(view="concordance"),
    "Open a document": lambda explorer: explorer.open_document(
        explorer.corpus.resources["resource"][0]
    ),
    "Set a date": lambda explorer: explorer.filter(start="1900"),
    "Hide an attribute": lambda explorer: explorer.hide("noun:peace"),
    "Count per resource": lambda explorer: explorer.filter(per="resource"),
    "Odds ratios": lambda explorer: explorer.open_tab("odds_ratios"),
    "Compare": lambda explorer: explorer.open_tab("compare"),
    "Overview": lambda explorer: explorer.open_tab("overview"),
    "Rank all pairs": lambda explorer: explorer.choose(),
}


def render_pending_panels(explorer: Explorer) -> None:
    for name in list(explorer._pending_panels):
        explorer.get_panel(name)


def time_action(corpus: wb.Corpus, action: Callable[[Explorer], object]) -> tuple[float, float]:
    """Return the milliseconds until the first and the last paint."""
    explorer = wb.explore(corpus, START_ATTRIBUTE)
    explorer._resize_graph(420, 370)
    render_pending_panels(explorer)
    start_time = time.perf_counter()
    action(explorer)
    first_paint_time = time.perf_counter()
    render_pending_panels(explorer)
    explorer.close()
    return 1000 * (first_paint_time - start_time), 1000 * (time.perf_counter() - start_time)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="the directory that has corpora/")
    parser.add_argument("--observations", type=int, default=400_000)
    arguments = parser.parse_args()
    corpus = build_large_corpus(
        wb.ingest(arguments.data_directory / "corpora" / "sotu.jsonl"), arguments.observations
    )
    print_table(
        [f"On {corpus.count():,} observations", "First paint, ms", "Last paint, ms"],
        [(label, *time_action(corpus, action)) for label, action in ACTIONS.items()],
    )


if __name__ == "__main__":
    main()
