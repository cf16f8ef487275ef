"""The licences of everything that the page runs, as one text."""

import re
from importlib.metadata import distribution

from .bytecode import ONLY_FOR_TESTS
from .toolchain import CHECKOUT, HERE, browser_packages


def _own() -> str:
    if CHECKOUT:
        return (CHECKOUT / "LICENSE").read_text(encoding="utf-8")
    return distribution("limner").read_text("licenses/LICENSE") or ""


def notices() -> bytes:
    sections = {"Limner": _own()} | {file.stem: file.read_text("utf-8") for file in (HERE / "notices").iterdir()}
    for file in browser_packages().glob("*.dist-info/**/*"):
        folder, *within = file.relative_to(browser_packages()).parts
        is_licence = file.is_file() and re.search("licen[cs]e|copying|notice", "/".join(within), re.IGNORECASE)
        if is_licence and not folder.startswith(ONLY_FOR_TESTS):
            title = f"{folder.removesuffix('.dist-info')}: {'/'.join(within).removeprefix('licenses/')}"
            sections[title] = file.read_text("utf-8", errors="replace")
    titles = sorted(sections, key=lambda title: (title != "Limner", title.lower()))
    return "".join(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{sections[title].strip()}\n\n" for title in titles).encode()
