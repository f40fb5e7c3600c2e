"""The built-in templates, and the resolution of a template's name or path."""

import os

from workbench.core.attribute_names import normalize_value
from workbench.core.errors import WorkbenchError
from workbench.extractors.entities import EntityExtractor
from workbench.extractors.keywords import WordNetExtractor
from workbench.extractors.namelist.entries import Entries
from workbench.extractors.namelist.extractor import NamelistExtractor
from workbench.extractors.regex_extractor import RegexExtractor
from workbench.templates.template import Template

#: The name of the template that applies when none is chosen.
DEFAULT_TEMPLATE = "Standard"

_WS_XML_EXTRACTORS = NamelistExtractor(), RegexExtractor(), WordNetExtractor()
_STANDARD_EXTRACTORS = NamelistExtractor(), RegexExtractor(), EntityExtractor(), WordNetExtractor()

#: The built-in templates by name.
TEMPLATES = {
    template.name: template
    for template in (
        Template("Standard", _STANDARD_EXTRACTORS, "sentence", negation=True),
        Template("WS XML Raw", (), None),
        Template("WS XML Text", _WS_XML_EXTRACTORS, "sentence"),
        Template("WS XML Text Extraction", _WS_XML_EXTRACTORS, None),
        Template("WS XML Text Segmentation", (), "sentence"),
    )
}


def resolve_template(
    template: Template | str | os.PathLike[str], namelist: Entries | NamelistExtractor | None = None
) -> Template:
    """Return the template that an argument refers to.

    Parameters
    ----------
    template
        A `Template`, the name of a built-in one in any letter case, or the path of a TOML file.
    namelist
        Replaces the template's namelist. It is ignored by a template without extractors.

    Raises
    ------
    WorkbenchError
        If `template` is none of these, or its file is invalid.

    Examples
    --------
    >>> resolve_template("WS XML Text")
    <Template 'WS XML Text': namelist, regex, wordnet; by sentence>
    """
    if not isinstance(template, Template):
        template = _load_template(template)
    if namelist is None or not template.extractors:
        return template
    return template.derive(namelist=namelist)


def _load_template(name_or_path: str | os.PathLike[str]) -> Template:
    if isinstance(name_or_path, str | os.PathLike):
        name = os.fspath(name_or_path)
        for template in TEMPLATES.values():
            if normalize_value(name) == normalize_value(template.name):
                return template
        if name.lower().endswith(".toml") or os.path.isfile(name):
            return Template.load(name)
    raise WorkbenchError(
        f"There is no template {name_or_path!r:.80}. Pass a Template, the path of a .toml file, "
        f"or one of {', '.join(map(repr, TEMPLATES))}."
    )
