"""A recursive-descent parser for search queries and coding rules.

The grammar, from the lowest precedence to the highest::

    conjunction = negation { ["AND"] negation }
    negation    = ("NOT" | "-") negation | disjunction
    disjunction = proximity { "OR" ["NOT" | "-"] proximity }
    proximity   = primary { "NEAR/n" primary }
    primary     = word | "phrase" | category:value | category:"value" | "(" conjunction ")"
"""

import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterator

from workbench.core.attribute_names import join_attribute_name, normalize_value
from workbench.core.errors import WorkbenchError
from workbench.search.syntax import And, AttributeTerm, Expression, Near, Not, Or, Term, TextTerm

#: RE2's \w and \b know only ASCII, so the classes are spelled out.
WORD_CHARACTER = r"[\pL\pM\pN]"
NON_WORD_CHARACTER = r"[^\pL\pM\pN]"
MAX_NESTING_DEPTH = 50

_TOKEN = re.compile(
    r"""
      (?P<operator> [()] | -(?=[^\s-]) | (?:AND|OR|NOT|NEAR(?:/[^\s()"]*)?)(?![^\s()"]) )
    | (?: (?P<category> [^\s()"“”„:]+ ) : )?
      ["“„] (?P<phrase> [^"“”]* ) (?P<closing_quote> ["”“]? )
    | (?P<word> (?: [^\s()"“”„] | \( [^\s()"]* \) )+ )  # Such as 401(k).
    """,
    re.VERBOSE,
)
# Neither a time, a URL nor "Re: Oslo" is an attribute.
_ATTRIBUTE = re.compile(r"(?P<category>[^\W\d][^:]*):(?!//)(?P<value>\S.*)", re.DOTALL)
_SPECIAL_CHARACTERS = {
    " ": f"{NON_WORD_CHARACTER}+",
    "*": f"{WORD_CHARACTER}*",
    "'": "['’]",
    "’": "['’]",
}


def parse_query(query: str, categories: Collection[str]) -> Expression:
    """Parse a search query, which may be pasted text, more leniently than a rule.

    ``name:value`` is text unless `name` is one of the lowercase `categories`, an open quotation
    is closed, and parentheses are ignored unless they balance.
    """
    if isinstance(query, str):
        query += '"' * (len(re.findall('["“”„]', query)) % 2)
        if query.count("(") != query.count(")"):
            query = re.sub("[()]", " ", query)
        query = re.sub(r"\bNEAR\b(?!/)", "near", query)
    return parse_rule(query, categories)


def parse_rule(rule: str, categories: Collection[str] | None = None) -> Expression:
    """Parse a coding rule.

    Parameters
    ----------
    rule
        Such as ``'"not wearing" NEAR/5 (noun:harness OR lanyard*)'``.
    categories
        If not None, the only categories that an attribute may have. Other names are text.

    Raises
    ------
    WorkbenchError
        If `rule` is not valid. The message quotes it.

    Examples
    --------
    >>> parse_rule('ice -verb:"not fall"')
    And(operands=(TextTerm(pattern='ice'), Not(operand=AttributeTerm(name='verb:not fall', ...))))
    """
    if not isinstance(rule, str):
        raise WorkbenchError(f"A query or rule is a string, not {rule!r:.80}.")
    try:
        tokens = deque(_iter_tokens(rule, categories))
        if all(isinstance(token, str) for token in tokens):
            raise ValueError('has no word to search for. Try: ladder "fell from" scaff*')
        expression = _parse_conjunction(tokens, depth=0)
        if tokens:
            raise ValueError("has a ) that closes nothing.")
    except ValueError as error:
        raise WorkbenchError(f"{rule!r:.200} {error}") from None
    return expression


def _iter_tokens(rule: str, categories: Collection[str] | None) -> Iterator[Term | str]:
    """Yield terms, and operators as strings. Punctuation that stands alone is skipped."""
    for token in _TOKEN.finditer(rule):
        if token["operator"]:
            yield token["operator"]
            continue
        if token["word"] is None and not token["closing_quote"]:
            raise ValueError("has a quotation mark that is not closed.")
        if token["word"] == "or" and categories is None:
            raise ValueError('has "or" in lower case. Write OR, or quote it to match the word.')
        if re.fullmatch(r"near/\d+", token["word"] or "", re.IGNORECASE):
            yield token["word"].upper()
            continue
        text = token["word"] or token["phrase"].strip()
        text = f"{token['category']}:{text}" if token["category"] else text
        attribute = _ATTRIBUTE.fullmatch(text)
        if attribute and (categories is None or attribute["category"].lower() in categories):
            category, value = map(normalize_value, attribute.groups())
            name = join_attribute_name(category, value.removesuffix("*"))
            yield AttributeTerm(name, is_prefix=value.endswith("*"))
        elif any(character.isalnum() for character in text):
            yield TextTerm(_build_pattern(text.rstrip(".,;:!?")))


def _build_pattern(text: str) -> str:
    """Return a pattern for `text` with any spacing, Unicode normal form and apostrophe."""
    text = re.sub(r"[\s,;-]+", " ", text).strip()
    spellings = dict.fromkeys(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    return "|".join("".join(map(_escape_character, spelling)) for spelling in spellings)


def _escape_character(character: str) -> str:
    return _SPECIAL_CHARACTERS.get(character) or re.escape(character)


def _parse_conjunction(tokens: deque[Term | str], depth: int) -> Expression:
    operands = [_parse_negation(tokens, depth)]
    while tokens and tokens[0] != ")":
        _accept_operator(tokens, "AND")
        operands.append(_parse_negation(tokens, depth))
    return operands[0] if len(operands) == 1 else And(tuple(operands))


def _parse_negation(tokens: deque[Term | str], depth: int) -> Expression:
    if depth > MAX_NESTING_DEPTH:
        raise ValueError(f"is nested deeper than the limit of {MAX_NESTING_DEPTH} levels.")
    if _accept_operator(tokens, "NOT", "-"):
        return Not(_parse_negation(tokens, depth + 1))
    operands = [_parse_proximity(tokens, depth)]
    while _accept_operator(tokens, "OR"):
        is_negated = _accept_operator(tokens, "NOT", "-")
        operand = _parse_proximity(tokens, depth)
        operands.append(Not(operand) if is_negated else operand)
    return operands[0] if len(operands) == 1 else Or(tuple(operands))


def _parse_proximity(tokens: deque[Term | str], depth: int) -> Expression:
    expression = _parse_primary(tokens, depth)
    while tokens and isinstance(operator := tokens[0], str) and operator.startswith("NEAR"):
        tokens.popleft()
        if not (max_gap := operator.removeprefix("NEAR/")).isdecimal():
            raise ValueError(f"has {operator} without a number of words. Write NEAR/5.")
        operands = expression, _parse_primary(tokens, depth)
        if not all(map(_has_position, operands)):
            raise ValueError("has AND or NOT inside an operand of NEAR. Quote a phrase, or use OR.")
        expression = Near(operands, int(max_gap))
    return expression


def _parse_primary(tokens: deque[Term | str], depth: int) -> Expression:
    if not tokens:
        raise ValueError("ends where a term should follow.")
    token = tokens.popleft()
    if not isinstance(token, str):
        return token
    if token != "(":
        raise ValueError(f"has {token} where a term should be. To search for a word, quote it.")
    expression = _parse_conjunction(tokens, depth + 1)
    if not _accept_operator(tokens, ")"):
        raise ValueError("has a ( that is not closed.")
    return expression


def _accept_operator(tokens: deque[Term | str], *operators: str) -> bool:
    """Consume the next token if it is one of `operators`, and return whether it was."""
    is_accepted = bool(tokens) and tokens[0] in operators
    if is_accepted:
        tokens.popleft()
    return is_accepted


def _has_position(expression: Expression) -> bool:
    if isinstance(expression, Or):
        return all(map(_has_position, expression.operands))
    return not isinstance(expression, And | Not)
