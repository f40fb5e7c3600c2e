"""Chains of `Corpus` calls that can be both evaluated and printed, so that code matches results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from workbench.corpus import Corpus
from workbench.views.corpus_access import suppress_warnings

_MAX_RESULT_COUNT = 100


@dataclass(frozen=True)
class Expression:
    """A call of `method` on the value of `receiver`. `SOURCE` is the explored corpus itself.

    >>> expression = SOURCE.add_call("associations", "person:mary", category=None, top=1)
    >>> expression.format_code({SOURCE: "corpus"})
    "corpus.associations('person:mary', top=1)"
    >>> Evaluator(corpus).evaluate_expression(expression)["attribute"].tolist()
    ['verb:work']
    """

    #: The call as source code, by which expressions are compared and hashed.
    call_text: str = ""
    receiver: Expression | None = None
    method: str = field(default="", compare=False)
    arguments: tuple[Any, ...] = field(default=(), compare=False)
    keywords: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def add_call(self, method: str, /, *arguments: Any, **keywords: Any) -> Expression:
        """Return this expression followed by a call. Keywords that are None are omitted."""
        keywords = {name: value for name, value in keywords.items() if value is not None}
        return self._build_call(method, arguments, keywords)

    def replace_keywords(self, **changes: Any) -> Expression:
        """Return this expression with `changes` to the keywords of its last call."""
        assert self.receiver is not None
        return self.receiver._build_call(self.method, self.arguments, {**self.keywords, **changes})

    def format_code(self, variables: Mapping[Expression, str]) -> str:
        """Return Python source, in which each of `variables` stands for its expression."""
        if self in variables or self.receiver is None:
            return variables.get(self, "corpus")
        call_text = _format_call(self.method, self.arguments, self.keywords, variables)
        return f"{self.receiver.format_code(variables)}.{call_text}"

    def iter_prefixes(self) -> Iterator[Expression]:
        """Yield this expression, its receiver, and so on."""
        yield self
        if self.receiver is not None:
            yield from self.receiver.iter_prefixes()

    def _build_call(
        self, method: str, arguments: tuple[Any, ...], keywords: Mapping[str, Any]
    ) -> Expression:
        call_text = _format_call(method, arguments, keywords, {})
        return Expression(call_text, self, method, arguments, keywords)


SOURCE = Expression()


class Evaluator:
    """Evaluates expressions on `source`, and caches recent tables and the corpora in use."""

    def __init__(self, source: Corpus) -> None:
        self.source = source
        self._corpora: dict[Expression, Corpus] = {}
        self._results: dict[Expression, Any] = {}

    def evaluate_expression(self, expression: Expression, *, use_cache: bool = True) -> Any:
        """Return the value of `expression`. Pass ``use_cache=False`` if it may be large."""
        if expression.receiver is None:
            return self.source
        if expression in self._corpora:
            return self._corpora[expression]
        if expression in self._results:
            value = self._results.pop(expression)  # Reinserted below, as the most recent.
        else:
            receiver = self.evaluate_expression(expression.receiver)
            arguments = [
                self.evaluate_expression(argument) if isinstance(argument, Expression) else argument
                for argument in expression.arguments
            ]
            with suppress_warnings():
                value = getattr(receiver, expression.method)(*arguments, **expression.keywords)
        if isinstance(value, Corpus):
            self._corpora[expression] = value
        elif use_cache:
            self._results[expression] = value
            if len(self._results) > _MAX_RESULT_COUNT:
                del self._results[next(iter(self._results))]
        return value

    def retain_corpora(self, expressions: Iterable[Expression]) -> None:
        """Release every derived corpus that none of `expressions` is built on."""
        prefixes = {prefix for expression in expressions for prefix in expression.iter_prefixes()}
        self._corpora = {key: corpus for key, corpus in self._corpora.items() if key in prefixes}


def _format_call(
    method: str,
    arguments: Iterable[Any],
    keywords: Mapping[str, Any],
    variables: Mapping[Expression, str],
) -> str:
    parts = [
        argument.format_code(variables) if isinstance(argument, Expression) else repr(argument)
        for argument in arguments
    ]
    parts += [f"{name}={value!r}" for name, value in keywords.items()]
    return f"{method}({', '.join(parts)})"
