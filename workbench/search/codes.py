"""Coding rules: named queries whose matches become ``code:`` attributes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from workbench.core.arrays import IntArray
from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.core.errors import WorkbenchError
from workbench.index.indexed_corpus import IndexedCorpus
from workbench.search.matcher import Matcher
from workbench.search.parser import parse_rule
from workbench.search.syntax import Expression

CODE_CATEGORY = "code"


def format_code_name(name: str) -> str:
    """Return the attribute name of the code `name`, which may have its category already."""
    value = normalize_value(str(name)).removeprefix(f"{CODE_CATEGORY}:")
    return join_attribute_name(CODE_CATEGORY, value)


def parse_codes(codes: Mapping[str, str]) -> dict[str, Expression]:
    """Return the parsed rule of each code, by attribute name.

    Raises
    ------
    WorkbenchError
        If a name is blank or repeated, or a rule is not valid.
    """
    if not isinstance(codes, Mapping):
        raise WorkbenchError(f"codes takes a dict of names and rules, not {codes!r:.80}.")
    rules = {}
    for name, rule in codes.items():
        attribute = format_code_name(name)
        if attribute == format_code_name("") or attribute in rules:
            raise WorkbenchError(f"The code name {name!r} is blank, or repeats another.")
        try:
            rules[attribute] = parse_rule(rule)
        except WorkbenchError as error:
            raise WorkbenchError(f"Code {name!r}: {error}") from None
    return rules


def match_codes(
    corpus: IndexedCorpus, rules: Mapping[str, Expression]
) -> tuple[IntArray, pd.Categorical]:
    """Return the observation and the attribute name of every match, as parallel arrays."""
    matcher = Matcher(corpus, rules.values())
    rows = [np.flatnonzero(matcher.match_expression(rule)) for rule in rules.values()]
    rule_numbers = np.repeat(np.arange(len(rules)), list(map(len, rows)))
    names = pd.Categorical.from_codes(rule_numbers, pd.Index(list(rules), dtype="str"))
    return np.concatenate([np.empty(0, int), *rows]), names
