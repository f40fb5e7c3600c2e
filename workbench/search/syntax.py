"""The syntax tree of a search query or coding rule."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class TextTerm:
    """A word or phrase, as a regular expression that both RE2 and the regex package accept."""

    pattern: str


@dataclass(frozen=True)
class AttributeTerm:
    """An attribute name. With `is_prefix`, it matches every name that starts with `name`."""

    name: str
    is_prefix: bool = False


@dataclass(frozen=True)
class Not:
    operand: Expression


@dataclass(frozen=True)
class And:
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Or:
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Near:
    """Two operands in either order, with at most `max_gap` words between them."""

    operands: tuple[Expression, Expression]
    max_gap: int


type Term = TextTerm | AttributeTerm
type Expression = Term | Not | And | Or | Near


def iter_terms(expression: Expression, *, include_negated: bool = True) -> Iterator[Term]:
    """Yield the leaves of `expression`, from left to right."""
    match expression:
        case Not(operand):
            if include_negated:
                yield from iter_terms(operand)
        case And(operands) | Or(operands) | Near(operands):
            for operand in operands:
                yield from iter_terms(operand, include_negated=include_negated)
        case _:
            yield expression
