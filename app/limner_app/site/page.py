"""Fill the page shell with its policy, styles, scripts and pictures, so that the first screen takes one request."""

import hashlib
import json
import re
import tomllib
from base64 import b64encode
from html import escape
from typing import Any

from .bytecode import Files
from .toolchain import HERE, STATIC, BuildError, node_and_npm, node_modules, run

HEAD, SCRIPTS, TASKS = "<!-- limner:head -->", "<!-- limner:scripts -->", "<!-- limner:tasks -->"
PICTURES = {"jpg": "image/jpeg", "png": "image/png", "svg": "image/svg+xml", "webp": "image/webp"}


def bundle_scripts() -> dict[str, str]:
    bundled: dict[str, str] = json.loads(run(*node_and_npm()[0], HERE / "guest/bundle.mjs", node_modules(), STATIC))
    return bundled


def policy(scripts: list[str], *, single: bool) -> str:
    """The content security policy. Pyodide's dynamic linker and Bokeh's CustomJS need ``unsafe-eval``."""
    hashes = " ".join(f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'" for text in scripts)
    own = "" if single else "'self' "
    rules = [
        "default-src 'none'",
        f"script-src {hashes} blob: 'unsafe-eval' 'wasm-unsafe-eval'",
        f"worker-src {'data: ' if single else own}blob:",
        *(f"{kind}-src {own}blob: data:" for kind in ("connect", "img", "font")),
        *([] if single else ["manifest-src 'self'"]),
        "style-src 'unsafe-inline'",
        "base-uri 'none'",
        "form-action 'none'",
    ]
    return "; ".join(rules)


def data_address(name: str) -> str:
    kind = PICTURES[name.rpartition(".")[2]]
    return f"data:{kind};base64,{b64encode((STATIC / name).read_bytes()).decode()}"


def task_buttons() -> str:
    """The choice of a task, which shows before Python has loaded."""
    tasks = tomllib.loads((HERE.parent / "state/project/tasks.toml").read_text(encoding="utf-8"))
    template = (
        '<button type="button" data-begin="{key}" data-dialog="{dialog}"><svg viewBox="0 0 20 20" aria-hidden="true">'
        '<path d="{icon}"/></svg><b>{title}</b> <small>{about}</small></button>'
    )
    return "".join(
        template.format(key=key, **{name: escape(task.get(name, "")) for name in ("dialog", "icon", "title", "about")})
        for key, task in tasks.items()
    )


def fill(bundled: dict[str, str], version: dict[str, Any], embedded: Files | None = None) -> bytes:
    """The site's index.html or, given the parts to embed, the single file."""
    shell = (STATIC / "index.html").read_text(encoding="utf-8")
    if shell.count(HEAD) != 1 or shell.count(SCRIPTS) != 1:
        raise BuildError(f"index.html must hold {HEAD} and {SCRIPTS}, once each.")
    shell = re.sub(r'(<img\b[^>]*?\ssrc=")([^":]+)"', lambda match: f'{match[1]}{data_address(match[2])}"', shell)
    shell = re.sub(TASKS, lambda _: task_buttons(), shell)
    single, scripts = embedded is not None, [bundled["check"], bundled["page"]]
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{policy(scripts, single=single)}">',
        f'<link rel="icon" href="{data_address("app/icon.svg")}">',
        *([] if single else ['<link rel="manifest" href="manifest.json">']),
        f"<style>{bundled['style']}</style>",
        *(["<style>:root{--manual-link:none;--no-manual:block}</style>"] if single else []),
    ]
    body = [
        "<noscript><p>Limner needs JavaScript. It computes in this tab, with no server.</p></noscript>",
        f'<script type="application/json" id="limner-version">{json.dumps(version | {"single": single})}</script>',
        *(f"<script>{text}</script>" for text in scripts),
        *(
            f'<script type="text/plain" data-part="{name}">{b64encode(data).decode()}</script>'
            for name, data in (embedded or {}).items()
        ),
        '<template id="limner-end"></template>',
    ]
    return shell.replace(HEAD, "\n".join(head)).replace(SCRIPTS, "\n".join(body)).encode()
