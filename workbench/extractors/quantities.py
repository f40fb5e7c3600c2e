"""Parsing of currency amounts, times, time zones and spelled-out numbers to canonical values."""

import re
from collections.abc import Iterator
from decimal import Decimal

from workbench.core.document import Span
from workbench.nlp.word_lists import TIME_ZONES

_BELOW_20 = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NUMBER_VALUES = dict(zip(_BELOW_20 + _TENS, [*range(20), *range(20, 100, 10)], strict=True))
_POWERS = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_POWERS = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9, "tn": 12}

_CURRENCY_CODES = "aud brl cad chf cny dkk hkd mxn nok nzd pln sek zar".split()
_CURRENCY_SIGNS = {"usd": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹"}
_CURRENCY_SIGNS |= {sign: sign for sign in "$€£¥₹₩₽₺₪¢"} | {
    code: f"{code} " for code in _CURRENCY_CODES
}
#: Currency signs by sign, code or name. "pound" is omitted, since it is often a unit of weight.
_CURRENCIES = _CURRENCY_SIGNS | {
    name + plural: sign
    for name, sign in {"dollar": "$", "euro": "€", "yen": "¥", "rupee": "₹", "cent": "¢"}.items()
    for plural in ("", "s")
}
#: Ambiguous abbreviations, which are time zones only directly after a time.
_ZONES_AFTER_TIME = "adt ast bst ct et ist msk mt pt zulu".split()
_METRIC_UNITS = "km cm mm kg mg ml kw kwh litres liters metres meters tonnes °".split()

NUMBER_WORDS = [*_NUMBER_VALUES, *_POWERS]
#: The other tokens that can occur in a quantity.
UNIT_WORDS = [
    *_CURRENCIES,
    *_ZONES_AFTER_TIME,
    *_METRIC_UNITS,
    *"am pm a.m p.m o'clock hours hrs % percent per bn mn millions billions".split(),
]


def _join_words(*words: str) -> str:
    """Return a regex alternation of `words`, longest first."""
    # ASCII-only case folding: otherwise "ſix" would match "six", and fail the dict lookup.
    return f"(?a:{'|'.join(map(re.escape, sorted(words, key=len, reverse=True)))})"


_POWER = rf"(?:(?:-|\s+){_join_words(*_POWERS)}s?\b)"
_UNIT_DIGIT = _join_words(*_BELOW_20[1:10])
_BELOW_100 = rf"(?:{_join_words(*_TENS)}(?:(?:-|\s+){_UNIT_DIGIT})?|{_join_words(*_BELOW_20)})\b"
#: What follows a power in the same number, unlike in "between two hundred and three hundred".
_AFTER_POWER = rf"""(?:
    (?<=hundred)\s+(?:and\s+)?(?>{_BELOW_100})(?![-\s]+hundred)
  | (?<!hundred)\s+(?:and\s+(?>{_BELOW_100})(?!{_POWER})|{_BELOW_100})
)"""
_AMOUNT = rf"""(?:
    (?:\d{{1,3}}(?:,\d{{3}}){{1,6}}|\d{{1,20}}|(?=\.\d))(?:\.\d{{1,9}})?{_POWER}?
  | (?:{_BELOW_100}|{_join_words(*_POWERS)}\b)(?:{_POWER}{_AFTER_POWER}?){{0,6}}
)"""
_ZONE = _join_words(*TIME_ZONES, *_ZONES_AFTER_TIME)
_QUANTITY = re.compile(
    rf"""(?<!\w)(?<!\d[.,:/])(?:
      (?P<time>
        (?P<hour>[01]?\d|2[0-3]|{_join_words(*_BELOW_20[1:13])})
        (?:[:.]?(?P<minute>[0-5]\d)(?P<second>:[0-5]\d)?)?
        (?: \s*(?P<meridiem>[ap])\.?m | \s+o['’]clock | (?<=:\d\d) | (?<=\d{{4}})(?=\s*{_ZONE}\b)
          | (?<=\b0\d{{3}})\s+(?:hours|hrs) )
      )(?:\.?\s*(?P<trailing_zone>{_ZONE}))?
    | (?P<zone>(?-i:{"|".join(TIME_ZONES).upper()}))
    | (?P<sign>{_join_words(*_CURRENCY_SIGNS)})\s?(?P<price>{_AMOUNT})
      (?:\s?(?P<short_power>{_join_words(*_SHORT_POWERS)}))?
      (?:(?<=\d)[-–]{_join_words(*_CURRENCY_SIGNS)}?(?P<maximum>\d{{1,3}}(?:\.\d)?)(?P<scale>{_POWER}))?
    | (?P<minus>[-−])?(?P<amount>{_AMOUNT})
      (?: \s*(?P<percent>%|per\s*cent) | (?:-|\s*)(?P<unit>{_join_words(*_CURRENCIES)})(?!\s?\d) )?
    )(?!\w|[.,:/]\d)""",
    re.VERBOSE | re.IGNORECASE,
)

_DOT_GROUPS = r"[1-9]\d{0,2}(?:\.\d{3}){1,6}"
_SCALE = rf"(?:{_POWER}|\s?{_join_words(*_SHORT_POWERS)}\b)"
#: "1.200,50", "1.200" and "3,5". Three digits after a comma are always a group of thousands.
_DECIMAL_COMMA = re.compile(
    rf"(?i)(?<![\d.,])(?:{_DOT_GROUPS}(?:,\d+|(?!{_SCALE}))|\d+,\d\d?)(?![.,]?\d)"
)
#: The decimal commas that are unambiguous in English text, where "1,2" can be a list.
_ENGLISH_DECIMAL_COMMA = re.compile(
    rf"""(?ix)(?<![\d.,])(?:
        {_DOT_GROUPS},\d+ | (?<=[$£])\d+,\d\d?
      | \d+,\d\d?(?={_SCALE}|\s?(?:%|per|{_join_words(*_METRIC_UNITS, *_CURRENCIES)}))
    )(?![.,]?\d)"""
)
_EURO = re.compile("(?i)€|eur")
_SWAP_SEPARATORS = str.maketrans(".,", ",.")


def parse_quantities(text: str, is_english: bool = True) -> Iterator[Span]:
    """Yield the quantities in the short string `text`.

    Unless `is_english`, "3,5" and "1.200" are read with a decimal comma, as they are beside "€".

    >>> [span[2:] for span in parse_quantities("3:30 pm EST, $1.2 million, twenty-five percent")]
    [('time', '15:30'), ('timezone', 'est'), ('currency', '$1,200,000'), ('number', '25%')]
    """
    if "," in text or "." in text:
        pattern = _DECIMAL_COMMA if not is_english or _EURO.search(text) else _ENGLISH_DECIMAL_COMMA
        text = pattern.sub(lambda match: match[0].translate(_SWAP_SEPARATORS), text)
    for match in _QUANTITY.finditer(text):
        if match["time"]:
            yield Span(*match.span("time"), "time", _format_time(match))
            if match["trailing_zone"]:
                yield Span(*match.span("trailing_zone"), "timezone", match["trailing_zone"].lower())
        elif match["zone"]:
            yield Span(*match.span(), "timezone", match["zone"].lower())
        elif currency := match["sign"] or match["unit"]:
            amount = _parse_amount(match["price"] or match["amount"])
            amount = amount.scaleb(_SHORT_POWERS.get((match["short_power"] or "").lower(), 0))
            sign = _CURRENCIES[currency.lower()]
            if match["maximum"]:  # "$5-10 million" is not five dollars.
                minimum, maximum = (
                    _parse_amount(match[end] + match["scale"]) for end in ("price", "maximum")
                )
                money = f"{_format_money(minimum, sign)}-{_format_money(maximum, sign)}"
            else:
                money = "-" * bool(match["minus"]) + _format_money(amount, sign)
            yield Span(*match.span(), "currency", money)
        elif match[0].lower() != "one":  # More often a pronoun than a count.
            yield Span(*match.span(), "number", _format_number(match))


def _format_number(match: re.Match[str]) -> str:
    # Digits keep their zeros: "007" may be an id, and "3.10" a version.
    number = match["amount"].replace(",", "")
    if number[0] == "." or number[-1].isalpha():
        number = f"{_parse_amount(number).normalize():f}"
    return "-" * bool(match["minus"]) + number + "%" * bool(match["percent"])


def _format_time(match: re.Match[str]) -> str:
    hour = int(_parse_amount(match["hour"]))
    if match["meridiem"] and hour <= 12:
        hour = hour % 12 + 12 * (match["meridiem"] in "pP")
    second = match["second"] if match["second"] not in (None, ":00") else ""
    return f"{hour:02}:{match['minute'] or '00'}{second}"


def _format_money(amount: Decimal, sign: str) -> str:
    integer_part, _, fraction = f"{amount.normalize():,f}".partition(".")
    number = f"{integer_part}.{fraction:0<2}" if fraction else integer_part
    return number + sign if sign == "¢" else sign + number


def _parse_amount(text: str) -> Decimal:
    total = group = Decimal(0)
    for word in text.lower().replace(",", "").replace("-", " ").split():
        word = word.removesuffix("s")  # "ten millions"
        if word == "hundred":
            group = (group or Decimal(1)) * 100
        elif word in _POWERS and total and not group:  # "two thousand million"
            total = total.scaleb(_POWERS[word])
        elif word in _POWERS:
            total, group = total + (group or Decimal(1)).scaleb(_POWERS[word]), Decimal(0)
        elif word != "and":
            group += Decimal(_NUMBER_VALUES.get(word, word))
    return total + group
