"""A template as a JSON string, which the lab's state can hold and a draft can restore."""

import json
from contextlib import suppress
from dataclasses import astuple
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.templates.fingerprint import compute_fingerprint
from workbench.templates.serialization import create_extractor, get_extractor_settings
from workbench.templates.template import Template


def encode_template(template: Template) -> str:
    """Return the settings of `template`. Python code is represented by its name and hash."""
    settings = vars(template) | {
        "extractors": [
            get_extractor_settings(extractor) or extractor for extractor in template.extractors
        ],
        "examples": list(map(astuple, template.examples)),
        "origin": template.origin and str(template.origin.path),
    }
    return json.dumps(settings, default=_encode_code)


def decode_template(snapshot: str, base: Template) -> Template:
    """Return the template of `snapshot`. Its Python code is taken by name from `base`.

    Raises
    ------
    WorkbenchError
        If `base` lacks a function that `snapshot` names.
    """
    models = [getattr(extractor, "model", None) for extractor in base.extractors]
    code_by_name = {_get_name(part): part for part in (*base.extractors, *models, base.segment)}

    def decode_code(value: dict[str, Any]) -> Any:
        if not isinstance(value.get("python"), str) or not isinstance(value.get("hash"), int):
            return value
        if value["python"] not in code_by_name:
            raise WorkbenchError(
                f"The draft uses the Python object {value['python']!r}. Open the lab on a corpus "
                "whose template has it."
            )
        return code_by_name[value["python"]]

    settings = json.loads(snapshot, object_hook=decode_code)
    settings["extractors"] = [
        create_extractor(*item) if isinstance(item, list) else item
        for item in settings["extractors"]
    ]
    origin_path, origin = settings.pop("origin"), None
    if origin_path:
        # If the file is gone or broken, there are no comments or links to retain.
        with suppress(WorkbenchError):
            origin = Template.load(origin_path).origin
    return Template(**settings, origin=origin)


def _get_name(code: Any) -> str:
    return getattr(code, "__name__", type(code).__name__)


def _encode_code(code: Any) -> dict[str, Any]:
    return {"python": _get_name(code), "hash": int(compute_fingerprint(code), 16)}
