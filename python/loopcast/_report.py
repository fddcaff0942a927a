"""A report's page, as a notebook shows it."""
from __future__ import annotations

import html
from dataclasses import dataclass, field
from pathlib import Path

from ._arguments import File


@dataclass
class Report:
    """One HTML page that fetches nothing. As the last value of a notebook's cell, it is drawn."""

    html: str = field(repr=False)
    notes: list[str]
    height: int = 800  # Of its frame in a notebook, in pixels.

    def save(self, path: File) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts from the notebook's. Without a base of its
        # own, the page's links to its sections would lead to the notebook's address.
        page = html.escape(self.html + '<base href="about:srcdoc">')
        page = page.encode("ascii", "xmlcharrefreplace").decode()  # For a host of any encoding.
        return (f'<iframe title="loopcast report" sandbox="allow-scripts" srcdoc="{page}" '
                f'style="width: 100%; height: {int(self.height)}px; border: 0"></iframe>')
