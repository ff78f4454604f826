"""All HTML comes from Jinja2 templates, which escape whatever is not itself HTML."""

import base64
import functools
import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from agentkit.views.terminal import plain

PACKAGE = Path(__file__).parent.parent
TEMPLATES = Path(__file__).parent / "templates"
RULE = re.compile(r"^\.([\w-]+) \{(.*?)\}", re.MULTILINE | re.DOTALL)


def as_shown(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return plain(value.replace("\r\n", "\n"))
    return value


@functools.cache
def style(names: str, colour: str = "") -> str:
    """Rules from inline.css, for a `style` attribute, with `var(--colour)` filled in.

    JupyterLab strips stylesheets and variables from a notebook that it does not yet trust.
    """
    rules = dict(RULE.findall((TEMPLATES / "inline.css").read_text(encoding="utf-8")))
    text = " ".join(rules[name] for name in names.split()).replace("var(--colour)", colour)
    return re.sub(r"(?<=[:;,]) ", "", " ".join(text.split())).rstrip(";")


ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader([TEMPLATES, PACKAGE]),
    autoescape=True,
    finalize=as_shown,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
ENVIRONMENT.globals["style"] = style


def macros(template: str, **names: object) -> Any:
    """A template's macros, as functions that return HTML. They can see `names`."""
    return ENVIRONMENT.get_template(template).make_module(names)


def page(template: Path, **values: object) -> str:
    """A page that loads nothing from anywhere. Its .css and any .js lie beside its template."""
    css, js = (
        file.read_text(encoding="utf-8") if file.exists() else ""
        for file in (template.with_suffix(".css"), template.with_suffix(".js"))
    )
    digest = base64.b64encode(hashlib.sha256(js.encode()).digest()).decode()
    found = ENVIRONMENT.get_template(template.relative_to(PACKAGE).as_posix())
    return found.render(css=Markup(css), script=Markup(js), digest=digest, **values)
