"""Writes Python's values as the words of a command line."""
from __future__ import annotations

import json
import os
import re
import shlex
from typing import Any, Iterable, Iterator, Mapping, Union

from ._errors import BadInput

File = Union[str, "os.PathLike[str]"]
Settings = Mapping[str, Any]

# With these, the command would not print its points as JSON.
_OWN_FLAGS = ("format", "output", "o", "by", "dry_run", "help", "h")


def file_word(file: File) -> str:
    """A string may be a catalog's name, but a path is always a file. Neither becomes a flag."""
    text = os.fspath(file)
    is_like_name = not isinstance(file, str) and not re.search(r"[/.]", text)
    return f"./{text}" if is_like_name or text.startswith("-") else text


def _plain(value: Any) -> Any:
    """In the types that JSON has."""
    if hasattr(value, "tolist"):  # A number or an array of NumPy or pandas.
        value = value.tolist()
    if isinstance(value, bool):
        return int(value)  # loopcast takes either form, but to C's #if, `true` is 0.
    if isinstance(value, os.PathLike):
        return file_word(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, (str, int, float)):
        return value
    raise TypeError(f"loopcast cannot take {value!r}, which is a {type(value).__name__}")


def _text(plain: Any) -> str:
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def _listed(value: Any) -> list[Any]:
    plain = _plain(value)
    return plain if isinstance(plain, list) else [plain]


def _setting(plain: Any, in_sweep: bool = False) -> str:
    """loopcast reads a list or a mapping as YAML, and takes one pair of quotes off text."""
    # After a comma, digits that start with 0 would look like the thousands of one number.
    if not isinstance(plain, str) or re.fullmatch(r"(?!0\d)[\w.+:/-]+", plain):
        return _text(plain)
    for quote in "\"'":
        # Quotes have no escapes, so in a sweep the same quote ends what they protect.
        if not in_sweep or not re.search(r"[,()\[\]{}]", plain.partition(quote)[2]):
            return quote + plain + quote
    raise BadInput(f"cannot sweep {plain!r}, which has a comma or a bracket after both kinds of "
                   "quotes\n  give it with `set`, or in an experiment file")


def _dotted(settings: Settings, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """As in an experiment file, {"params": {"N": 4}} is {"params.N": 4}."""
    for name, value in settings.items():
        key = f"{prefix}{name}"
        if (isinstance(value, Mapping) and "from" not in value
                and key.split(".")[0] not in ("machine", "workload")):
            yield from _dotted(value, key + ".")
        else:
            yield key, value


def flag_words(flags: Mapping[str, Any]) -> Iterator[str]:
    """time_budget="30s" is --time-budget=30s, and D={"N": 4} is -DN=4."""
    for name, value in flags.items():
        if name in _OWN_FLAGS:
            raise TypeError(f"{name!r} cannot be given from Python; the results have `save`")
        flag = f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={_text(_plain(item))}" for key, item in value.items()]
        if value is True:
            yield flag
        elif value is not None and value is not False:
            for text in map(_text, _listed(value)):
                # In one word, a value may start with a dash.
                yield from [flag + ("" if len(name) == 1 else "=") + text] if text else [flag, ""]


def experiment_words(inputs: Iterable[File], machine: File | Settings | None,
                     settings: Settings | None, sweep: Settings | None,
                     args: Iterable[Any] | None, flags: Mapping[str, Any]) -> list[str]:
    """All that follows the name of a command that runs a program."""
    words = [file_word(one) for one in inputs]
    if not words:
        raise TypeError("name a program: its sources, a built program, or a workload")
    if isinstance(machine, Mapping):
        words.append("--set=machine=" + _setting(_plain(machine)))
    else:
        words += flag_words({"machine": machine})
    for key, value in _dotted(settings or {}):
        words.append(f"--set={key}={_setting(_plain(value))}")
    for key, values in _dotted(sweep or {}):
        if not isinstance(values, str):
            values = ",".join(_setting(value, in_sweep=True) for value in _listed(values))
        words.append(f"--sweep={key}={values}")
    words += [*flag_words(flags), "--format=json"]
    if args is not None:
        words.append("--")
        for one in shlex.split(args) if isinstance(args, str) else args:
            words.append(os.fspath(one) if isinstance(one, os.PathLike) else _text(_plain(one)))
    return words
