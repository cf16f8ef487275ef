"""Turn ``docs`` into what Sphinx reads, so that the pages themselves stay plain Markdown that suits the repository."""

import re

from ..bytecode import Files

_PAGE = re.compile(r"^\| \[([^]]+)\]\(([\w/-]+)\.md\)", re.MULTILINE)
_SOURCE = re.compile(r"\]\(\.\./core/(limner[\w/]*)(?:\.py)?\)")


def _toctree(entries: list[str], caption: str = "") -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", *([f":caption: {caption}"] if caption else []), *entries, "```\n"])


def _index(readme: str) -> str:
    """The side bar follows the front page: a group for each heading, and a page for each row of its table."""
    for section in readme.split("\n## ")[1:]:
        if pages := [f"{title} <{path}>" for title, path in _PAGE.findall(section)]:
            readme += _toctree(pages, section.partition("\n")[0])
    return readme


def _reference(path: str, modules: Files) -> str:
    """The page of a module, or of a package: its ``__all__``, or if it has none, each of its modules."""
    name = path.replace("/", ".")
    page = f"{name}\n{'=' * len(name)}\n\n.. automodule:: {name}\n"
    if b"__all__" not in modules.get(f"{path}/__init__.py", b""):
        for part in (found[1] for file in modules if (found := re.fullmatch(rf"{path}/([a-z]\w*)\.py", file))):
            page += f"\n{part}\n{'-' * len(part)}\n\n.. automodule:: {name}.{part}\n"
    return page


def arrange(docs: Files, changelog: bytes, modules: Files) -> Files:
    """The pages and their pictures. A link to the source of one of `modules` becomes one to a page made from it."""
    pages = {name: data.decode().replace("\r\n", "\n") for name, data in docs.items() if name.endswith(".md")}
    pages = {name: text.replace("](../CHANGELOG.md", "](changelog.md") for name, text in pages.items()}
    pages["changelog.md"] = changelog.decode().replace("](docs/", "](")
    pages = {name: re.sub(r"\]\(([./]*)README\.md", r"](\1index.md", text) for name, text in pages.items()}
    pages["index.md"] = _index(pages.pop("README.md"))
    for name, text in list(pages.items()):
        if linked := {path: f"reference/{path.replace('/', '.')}.rst" for path in _SOURCE.findall(text)}:
            pages |= {page: _reference(path, modules) for path, page in linked.items()}
            pages[name] = _SOURCE.sub(lambda link: f"](reference/{link[1].replace('/', '.')}.rst)", text)
            pages[name] += _toctree(list(linked.values()))
    pictures = {name: data for name, data in docs.items() if not name.endswith(".md")}
    return pictures | {name: text.encode() for name, text in pages.items()}
