"""A template: which extractors run on a document's texts, and where its segments end."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from workbench.core.arrays import NO_INDEX, IntArray
from workbench.core.atomic_files import write_atomic
from workbench.core.attribute_names import normalize_value, relabel_attributes
from workbench.core.document import Document
from workbench.core.errors import WorkbenchError
from workbench.core.frames import Frames
from workbench.core.input_files import validate_output_path
from workbench.core.validation import as_list
from workbench.extractors.function_extractor import FunctionExtractor, coerce_extractor
from workbench.extractors.namelist.entries import Entries
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.regex_extractor import Pattern, Patterns, RegexExtractor, coerce_patterns
from workbench.nlp.language import validate_language
from workbench.readers import decode_text
from workbench.search.codes import parse_codes
from workbench.templates.code_rules import add_code_attributes
from workbench.templates.examples import Example, as_examples, as_strings, find_failures
from workbench.templates.extractor_list import (
    has_user_patterns,
    is_namelist,
    replace_or_prepend,
    resolve_extractor,
    set_extractor_option,
)
from workbench.templates.fingerprint import compute_fingerprint, compute_release_fingerprint
from workbench.templates.long_texts import apply_in_chunks
from workbench.templates.pipeline import process_batch
from workbench.templates.segmentation import Segmenter
from workbench.templates.serialization import (
    TemplateOrigin,
    format_template,
    get_extractor_settings,
    parse_template,
)

_EMPTY_NAMELIST = NamelistExtractor()


@dataclass(frozen=True)
class Template:
    r"""How documents become attributes. A template is immutable: `derive` returns a new one.

    Parameters
    ----------
    name
        Shown in summaries.
    extractors
        Run in order; an earlier match keeps its span. Any function from a text to
        ``(start, end, category, value)`` tuples is an extractor.
    segment
        ``"sentence"``, ``"paragraph"``, None, or a function from a text to its segments, as
        strings or as ``(start, end)`` pairs.
    negation
        Prefix the value of a negated keyword or namelist entry with "not " or "no ".
    language
        The ISO 639-1 code of every document. By default, each document's is identified.
    rename, merge
        Old to new categories, and old to new attributes.
    keep, drop
        Categories or attributes. They apply after renaming, and to fields too.
    codes
        ``{name: rule}``. A segment that matches a rule gets the attribute ``code:name``.
    examples
        What `check` verifies: ``{text: attributes}``, or a list of `Example`.
    origin
        Set by `load`, so that `save` retains the file's comments and namelist links.

    Examples
    --------
    >>> falls = wb.TEMPLATES["WS XML Text"].derive(
    ...     "Falls",
    ...     namelist={"equipment": ["ladder"]},
    ...     patterns=[("height", r"(\d+) feet", r"\1 ft")],
    ...     drop=["verb"],
    ... )
    >>> falls.extract("Two ladders fell 12 feet.").tail(2)
       segment         attribute     text extractor
    1        0  equipment:ladder  ladders  namelist
    2        0      height:12 ft  12 feet  patterns
    """

    name: str
    extractors: Sequence[Any] = ()
    segment: Literal["sentence", "paragraph"] | Segmenter | None = "sentence"
    _: KW_ONLY
    negation: bool = False
    language: str | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    merge: Mapping[str, str] = field(default_factory=dict)
    keep: Collection[str] | None = None
    drop: Collection[str] = ()
    codes: Mapping[str, str] = field(default_factory=dict)
    examples: Sequence[Example] = ()
    origin: TemplateOrigin | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise WorkbenchError(f"A template's first argument is its name, not {self.name!r:.80}.")
        if not callable(self.segment) and self.segment not in ("sentence", "paragraph", None):
            raise WorkbenchError(
                f"segment={self.segment!r} is not 'sentence', 'paragraph', None or a function."
            )
        if not isinstance(self.negation, bool):
            raise WorkbenchError(f"negation must be True or False, not {self.negation!r:.80}.")
        renaming = "each old name to one new name, as in {'name:darcy': 'person:darcy'}"
        normalized_fields = {
            "language": None if self.language is None else validate_language(self.language),
            "extractors": tuple(as_list(self.extractors)),
            "rename": _as_string_mapping("rename", self.rename, renaming),
            "merge": _as_string_mapping("merge", self.merge, renaming),
            "keep": None if self.keep is None else as_strings("keep", self.keep),
            "drop": as_strings("drop", self.drop),
            "codes": _as_string_mapping("codes", self.codes, "each name to one rule"),
            "examples": as_examples(self.examples),
        }
        for name, value in normalized_fields.items():
            object.__setattr__(self, name, value)
        for extractor in self.extractors:
            coerce_extractor(extractor)
        parse_codes(self.codes)

    def __repr__(self) -> str:
        segment = getattr(self.segment, "__name__", self.segment)
        return f"<Template {self.name!r}: {', '.join(self.order) or 'no extractors'}; by {segment}>"

    @property
    def order(self) -> list[str]:
        """The names of the extractors."""
        return [coerce_extractor(extractor).name for extractor in self.extractors]

    @property
    def namelist(self) -> NamelistExtractor:
        """The first namelist, or an empty one."""
        return next(filter(is_namelist, self.extractors), _EMPTY_NAMELIST)

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        """The patterns of the first `RegexExtractor` that has a user's patterns."""
        extractor = next(filter(has_user_patterns, self.extractors), None)
        return extractor.patterns if extractor else ()

    @property
    def stop_words(self) -> tuple[str, ...]:
        """The words that the keyword extractors skip, in addition to function words."""
        word_lists = (getattr(extractor, "stop_words", ()) for extractor in self.extractors)
        return tuple(sorted(set().union(*word_lists)))

    @property
    def has_functions(self) -> bool:
        """Whether an extractor or the segmenter is a user's function."""
        return callable(self.segment) or any(
            isinstance(coerce_extractor(extractor), FunctionExtractor)
            for extractor in self.extractors
        )

    @property
    def fingerprint(self) -> str:
        """A hash of the settings that affect the counts, the models and the package version."""
        settings = {
            name: value
            for name, value in vars(self).items()
            if name not in ("name", "examples", "origin", "extractors")
        }
        # A long namelist is hashed much faster as a frame than as nested lists.
        extractors = [
            extractor.entries
            if type(extractor) is NamelistExtractor
            else get_extractor_settings(extractor) or extractor
            for extractor in self.extractors
        ]
        return compute_fingerprint([settings, extractors, compute_release_fingerprint()])

    def derive(
        self,
        name: str | None = None,
        *,
        namelist: Entries | NamelistExtractor | None = None,
        patterns: Patterns | None = None,
        stop_words: Iterable[str] | None = None,
        day_first: bool | None = None,
        **changes: Any,
    ) -> Self:
        """Return a copy in which the passed settings are replaced.

        Parameters
        ----------
        namelist, patterns, stop_words, day_first
            Set on the extractor that has them. A missing namelist or pattern extractor is
            inserted first, so that "12 foot" can be a height before "foot" is a body part.
        **changes
            Any argument of `Template`. In `extractors`, a name from `order` stands for this
            template's extractor, so ``extractors=["regex", "namelist"]`` drops and reorders.

        Raises
        ------
        WorkbenchError
            If a value is invalid, or no extractor takes it.
        """
        extractors = list(self.extractors)
        if namelist is not None:
            extractors = replace_or_prepend(extractors, is_namelist, NamelistExtractor(namelist))
        if patterns is not None:
            extractors = replace_or_prepend(extractors, has_user_patterns, RegexExtractor(patterns))
        if "extractors" in changes:
            choices = as_list(changes.pop("extractors"))
            extractors = [resolve_extractor(choice, extractors) for choice in choices]
        if stop_words is not None:
            stop_words = as_strings("stop_words", stop_words)
            extractors = set_extractor_option(extractors, "stop_words", stop_words)
        if day_first is not None:
            extractors = set_extractor_option(extractors, "day_first", day_first)
        return replace(self, name=name or self.name, extractors=extractors, **changes)

    def extend(
        self,
        *,
        namelist: Entries | None = None,
        patterns: Patterns | None = None,
        stop_words: Iterable[str] | None = None,
        codes: Mapping[str, str] | None = None,
        examples: Any = (),
    ) -> Self:
        """Return a copy with more names, patterns, stop words, codes or examples."""
        return self.derive(
            namelist=None if namelist is None else self.namelist.add(namelist),
            patterns=None if patterns is None else self.patterns + coerce_patterns(patterns),
            stop_words=self.stop_words + as_strings("stop_words", stop_words),
            codes={**self.codes, **(codes or {})},
            examples=(*self.examples, *as_examples(examples)),
        )

    def extract(self, text: str) -> pd.DataFrame:
        """Return the matches in `text`, as `segment`, `attribute`, `text` and `extractor`."""
        frames = self.apply([Document("text", text)])
        matches = frames.attributes[frames.attributes["extractor"].notna()]
        # A code has no span, and its text_id of NO_INDEX selects the appended empty text.
        parents = np.append(frames.texts["text"].to_numpy(), "")[matches["text_id"]]
        spans = zip(parents, matches["start"], matches["start"] + matches["length"], strict=True)
        segments = matches["segment"].astype("Int32").mask(matches["segment"] == NO_INDEX)
        columns = {
            "segment": segments.array,
            "attribute": matches["attribute"].astype("str").array,
            "text": pd.array([parent[start:end] for parent, start, end in spans], dtype="str"),
            "extractor": matches["extractor"].astype("str").array,
        }
        return pd.DataFrame(columns)

    def check(self) -> pd.DataFrame:
        """Return a row for each failing example: `example`, `text`, `missing`, `unexpected`."""
        documents = [
            Document(f"example {number}", example.text)
            for number, example in enumerate(self.examples, 1)
        ]
        frames = self.apply(documents) if documents else Frames.from_columns()
        return find_failures(self.examples, frames)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a template from a TOML file. This runs no code.

        Raises
        ------
        WorkbenchError
            If the file is unreadable or invalid. The message names it and the setting.
        """
        file = Path(path).expanduser()
        try:
            content = file.read_bytes()
            newline = "\r\n" if b"\r\n" in content else "\n"  # decode_text normalizes it.
            return cls(**parse_template(decode_text(content).replace("\n", newline), file))
        except OSError as error:
            raise WorkbenchError(f"{os.fspath(path)}: {error.strerror}.") from error
        except WorkbenchError as error:
            raise WorkbenchError(f"{os.fspath(path)}: {error}") from error

    def to_toml(self) -> str:
        """Return the text of a self-contained template file, with every namelist inline."""
        return format_template(vars(self), None)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one TOML file atomically. Its path then works wherever a template's name does.

        A template derived from a loaded one retains that file's comments, and its link to a
        namelist file. The namelist file is never written: edits to it are saved in the TOML file.

        Raises
        ------
        WorkbenchError
            If the template holds Python code, `path` is the input of a corpus, or writing fails.
        """
        file = Path(path).expanduser()
        content = format_template(vars(self), file).encode()
        validate_output_path(file)
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomic(file, content)
        except OSError as error:
            raise WorkbenchError(f"Cannot write {file}: {error.strerror}.") from error

    def apply(self, documents: Sequence[Document]) -> Frames:
        """Return the frames of one batch of documents."""
        documents = list(documents)  # A lazy sequence would build each one on every access.
        process = partial(
            process_batch,
            extractors=self.extractors,
            segment=self.segment,
            negation=self.negation,
            language=self.language,
            relabel=self.relabel_attributes,
        )
        if self.segment is None or self.has_functions:  # A function receives the entire text.
            frames = process(documents)
        else:
            frames = apply_in_chunks(process, documents)
        return add_code_attributes(frames, self.codes) if self.codes else frames

    def relabel_attributes(self, names: pd.Index) -> tuple[IntArray, pd.Index]:
        """Apply `rename`, `merge`, `keep` and `drop`. Return each name's code and the new names."""

        # Extracted values are lowercase and supplied ones may not be, so both forms are tried.
        def add_normalized(labels: Collection[str]) -> set[str]:
            return {*labels, *map(normalize_value, labels)}

        merge = {**self.rename, **self.merge}
        merge = {normalize_value(old): new for old, new in merge.items()} | merge
        keep = None if self.keep is None else add_normalized(self.keep)
        return relabel_attributes(names, merge=merge, drop=add_normalized(self.drop), keep=keep)


def _as_string_mapping(parameter: str, value: Any, description: str) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(
        isinstance(item, str) for pair in value.items() for item in pair
    ):
        raise WorkbenchError(f"{parameter} maps {description}, not {value!r:.80}.")
    return dict(value)
