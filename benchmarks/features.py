"""Every feature through Python, the command line and the widgets, at three sizes.

The usual input is osha.jsonl; the small one is its first hundredth, and the large one repeats it
ten times with a growing vocabulary. The fourth is text of another kind, which nothing was tuned on:
the docstrings of the installed SciPy, pandas and networkx. Each cell is one run in seconds, on a
corpus that has answered one count and nothing else. Commands include starting Python.
"""

import ast
import importlib.util
import json
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from measure import iter_varied_copies, measure_seconds, parse_data_directory, print_table

import workbench as wb
from workbench.core.attribute_names import split_attribute_name


class Case:
    """One input, with what the features need of it."""

    def __init__(self, directory: Path, records) -> None:
        (directory / "in").mkdir(parents=True)
        self.directory, self.path = directory, directory / "in" / "records.jsonl"
        self.path.write_text("".join(json.dumps(record) + "\n" for record in records))
        (directory / "workbench.toml").write_text('[[folder]]\nname = "in"\npath = "in"\n')
        self.ingested = wb.ingest(self.path)
        self.common_noun, self.rare_noun = self.ingested.frequencies(category="noun")["attribute"][
            [5, 50]
        ]
        self.word = split_attribute_name(self.common_noun)[1]

    def build_uncached_corpus(self) -> wb.Corpus:
        source = self.ingested
        frames = source.frames
        corpus = wb.Corpus(frames, documents=source.documents, template=source.template)
        corpus.count(self.common_noun)
        return corpus

    def run_command(self, *arguments) -> None:
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)


def iter_queries(case: Case, corpus: wb.Corpus):
    yield "`wb.ingest`", lambda: wb.ingest(case.path)
    yield "`count`", lambda: corpus.count(case.common_noun, case.rare_noun)
    yield "`frequencies()`", corpus.frequencies
    yield "`associations(a)`", lambda: corpus.associations(case.common_noun)
    yield "`pairs(top=100)`", lambda: corpus.pairs(top=100)
    yield "`pairs()`", corpus.pairs
    yield "`triples(top=100)`", lambda: corpus.triples(top=100)
    yield "`strongest()`", corpus.strongest
    yield "`strongest(triples=True)`", lambda: corpus.strongest(triples=True)
    yield "`crosstab(top=20)`", lambda: corpus.crosstab("noun", "verb", top=20)
    yield "`evidence(a)`", lambda: corpus.evidence(case.common_noun)
    yield "`graph()`", corpus.graph
    yield "`graph(a, depth=2)`", lambda: corpus.graph(case.common_noun, depth=2)
    yield (
        "`where`, then `compare`",
        lambda: corpus.where(case.common_noun).compare(corpus.where(without=case.common_noun)),
    )
    yield (
        "`per`, then `associations`",
        lambda: corpus.per("resource").associations(case.common_noun),
    )
    yield "`merge`", lambda: corpus.merge({case.common_noun: case.rare_noun})
    yield "`similar`", lambda: corpus.similar(case.common_noun, top=20)
    yield "`paths`", lambda: corpus.paths(case.common_noun, case.rare_noun)
    yield "`trend`", lambda: corpus.trend(case.common_noun)
    yield "`search`", lambda: corpus.search(f"{case.word} the*")
    yield "`find_terms()`", corpus.find_terms
    yield "`join_terms()`", corpus.join_terms
    yield "`find_duplicates()`", corpus.find_duplicates
    yield "`drop_duplicates()`", corpus.drop_duplicates
    yield "`find_aliases()`", corpus.find_aliases
    yield "`find_themes()`", corpus.find_themes
    yield "`assign_themes()`", corpus.assign_themes
    codes = {"near": f"{case.common_noun} NEAR/5 (the OR and*)"}
    yield "`assign_codes`", lambda: corpus.assign_codes(codes)
    yield "`compute_odds_ratios(a)`", lambda: corpus.compute_odds_ratios(case.common_noun)
    yield "with `control`", lambda: corpus.compute_odds_ratios(case.common_noun, control="length")
    yield "`build_network`", lambda: corpus.build_network("organization", "location")
    yield "`get_concordance(a)`", lambda: corpus.get_concordance(case.common_noun, sort="left")
    yield "`trend` by position", lambda: corpus.trend(case.common_noun, freq="position")
    yield "`attributes`", lambda: corpus.attributes
    yield "`wb.highlight`", lambda: wb.highlight(corpus, case.common_noun)._repr_html_()
    yield "`wb.to_xml`", lambda: wb.to_xml(corpus)
    yield "`wb.export(min_count=2)`", lambda: wb.export(corpus, case.directory / "out", min_count=2)
    yield "`wb.report`", lambda: wb.report(corpus, case.directory / "report.html")
    yield "`wb.namelist_suggestions`", lambda: wb.namelist_suggestions(corpus)


def iter_widget_actions(case: Case, corpus: wb.Corpus):
    widgets = {}
    yield "Explorer: open", lambda: widgets.update(explorer=wb.explore(corpus))
    yield "Explorer: choose", lambda: widgets["explorer"].choose(case.common_noun)
    yield "Explorer: per resource", lambda: widgets["explorer"].filter(per="resource")
    yield "Lab: open", lambda: widgets.update(lab=wb.template_lab(corpus))
    yield "Lab: add a name", lambda: widgets["lab"].add_name("thing", case.word)
    yield "Lab: apply to all", lambda: widgets["lab"].apply_to_all()


def iter_commands(case: Case):
    yield "`workbench --help`", lambda: case.run_command("--help")
    yield "`workbench count FILE`", lambda: case.run_command("count", case.path)
    yield "`workbench themes FILE`", lambda: case.run_command("themes", case.path)
    yield "`workbench sync`", lambda: case.run_command("sync", case.directory)
    yield (
        "`workbench count WORKSPACE`",
        lambda: case.run_command("count", case.directory, "--about", case.common_noun),
    )
    yield "`workbench search`", lambda: case.run_command("search", case.directory, case.word)


def measure_features(case: Case) -> dict[str, float]:
    times = {}
    for position, (name, _) in enumerate(iter_queries(case, case.ingested)):
        times[name] = measure_seconds(
            list(iter_queries(case, case.build_uncached_corpus()))[position][1], repeat=1
        )
    for name, action in (
        *iter_widget_actions(case, case.build_uncached_corpus()),
        *iter_commands(case),
    ):
        times[name] = measure_seconds(action, repeat=1)
    return times


def iter_docstrings():
    kinds = ast.Module, ast.ClassDef, ast.FunctionDef
    for package in ("scipy", "pandas", "networkx"):
        root = Path(importlib.util.find_spec(package).origin).parent
        for path in sorted(root.rglob("*.py")):
            nodes = ast.walk(ast.parse(path.read_bytes())) if "tests" not in path.parts else ()
            texts = [ast.get_docstring(node) for node in nodes if isinstance(node, kinds)]
            if text := "\n\n".join(filter(None, texts)):
                yield {"id": str(path.relative_to(root.parent)), "package": package, "text": text}


def main(data: Path) -> None:
    warnings.simplefilter("ignore", wb.WorkbenchWarning)
    source = data / "corpora" / "osha.jsonl"
    size = sum(len(json.loads(line)["text"]) for line in source.read_text("utf-8").splitlines())
    inputs = {
        name: iter_varied_copies(source, int(size * times))
        for name, times in (("Warm-up", 0.01), ("Small", 0.01), ("Usual", 1), ("Ten times", 10))
    }
    columns = {}
    with tempfile.TemporaryDirectory() as directory:
        for name, records in (inputs | {"Other text": iter_docstrings()}).items():
            case = Case(Path(directory, name), records)
            columns[f"{name}, {case.path.stat().st_size / 1e6:.2g} MB"] = measure_features(case)
    _, *names = columns
    rows = ([row, *(f"{columns[name][row]:.3f}" for name in names)] for row in columns[names[0]])
    print_table(["Seconds", *names], rows)


if __name__ == "__main__":
    main(parse_data_directory(__doc__))
