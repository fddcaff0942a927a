"""The exceptions, and how the program's messages become them."""
from __future__ import annotations

import os
import re


class Error(Exception):
    """loopcast gave no results. Every exception of this package is one."""


class ProgramNotFound(Error):
    """The loopcast program is not where the package looks, or cannot be started."""


class BadInput(Error):
    """A fault in a source, a file or a setting.

    `file` and `line` say where it is, and are None if no file or no one line is at fault. `cause`
    says what is wrong, and `remedy` what to do about it.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        first, _, remedy = message.partition("\n  ")
        self.file, self.line, self.cause = _locate(first)
        self.remedy = remedy


def _locate(text: str) -> tuple[str | None, int | None, str]:
    """Splits "FILE:LINE: CAUSE", where a flag may stand for the file, and either may hold ": "."""
    for count, colon in enumerate(re.finditer(": ", text)):
        place, cause = text[:colon.start()], text[colon.end():]
        if os.path.exists(place):
            return place, None, cause
        # The files of the catalogs are inside the program, and so do not exist.
        may_be_file = count == 0 and not place.startswith("-")
        numbered = re.fullmatch(r"(.+):(\d+)", place)
        if numbered and (may_be_file or os.path.exists(numbered[1])):
            return numbered[1], int(numbered[2]), cause
    unread = re.search(r"cannot read '(.+)': ", text)
    return unread[1] if unread else None, None, text
