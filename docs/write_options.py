"""Write options.md from the table of options and the `mai` command's own flags.

python docs/write_options.py
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mai_core.cli.arguments import HEADINGS, command_parsers
from mai_core.request.options import OPTIONS, Option

PAGE = Path(__file__).with_name("options.md")
OPENING = """<!-- Written by docs/write_options.py. Change the option's help, and run that. -->
# Options

These are the flags of `mai cluster`. Each is also a keyword of [`cluster`](python.md) and `compare` in Python, with underscores
for dashes, as in `row_weight`. `mai compare` takes all but those that steer or name clusters. `A,B` stands for a list of columns.
"""


def flags_of(parser: argparse.ArgumentParser) -> dict[str, argparse.Action]:
    actions = parser._actions  # noqa: SLF001  argparse has no public list of them
    return {action.option_strings[0]: action for action in actions if action.option_strings and action.dest != "help"}


def line(action: argparse.Action) -> str:
    """Return a flag's line in a Markdown table."""
    value = "" if action.nargs == 0 else action.metavar or ("NAME" if action.choices else action.dest.upper())
    spelling = f"{' or '.join(action.option_strings)} {value}".strip()
    meaning = (action.help or "").replace("%%", "%")
    if action.choices and not action.metavar:
        meaning += ". One of " + ", ".join(f"`{choice}`" for choice in action.choices)
    starts_with_word = meaning[:1].isascii()  # τ and λ have other meanings as capitals
    cells = (f"`{spelling}`", meaning[:1].upper() + meaning[1:] if starts_with_word else meaning)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def section(heading: str, actions: Iterable[argparse.Action]) -> str:
    """Return a table of flags. A remark in brackets after the heading becomes a sentence under it."""
    title, _, remark = heading.removesuffix(")").partition(" (")
    sentence = [f"{remark[0].upper()}{remark[1:]}.", ""] if remark else []
    table = ["| Flag | Meaning |", "|---|---|", *map(line, actions)]
    return "\n".join([f"## {title[0].upper()}{title[1:]}", "", *sentence, *table, ""])


def page() -> str:
    commands = {name: flags_of(parser) for name, parser in command_parsers().items()}
    options: dict[str, Option] = {option.flag: option for option in OPTIONS.values()}
    sections = [
        section(heading, (action for flag, action in commands["cluster"].items() if is_in(options.get(flag), stage)))
        for stage, heading in HEADINGS.items()
    ]
    for name, flags in commands.items():
        own = [action for flag, action in flags.items() if flag not in options]
        sections += [section(f"flags of `mai {name}` alone", own)] if own else []
    return "\n".join([OPENING, *sections])


def is_in(option: Option | None, stage: str) -> bool:
    return option is not None and option.stage == stage


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
