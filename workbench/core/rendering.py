"""The one Jinja environment. It escapes every value, and an undefined name is an error."""

from typing import Any

import jinja2

from workbench.core.formatting import format_count

#: Template names are relative to the package, such as ``"views/assets/report.html"``.
ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("workbench", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters["format_count"] = format_count


def render_template(template_name: str, /, **context: Any) -> str:
    """Render the HTML template `template_name` with the variables in `context`."""
    return ENVIRONMENT.get_template(template_name).render(context)
