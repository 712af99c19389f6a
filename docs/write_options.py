"""Write options.md from the table of options and the `mai` command's own flags.

python docs/write_options.py
"""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from mai_core.cli.arguments import HEADINGS, parsers
from mai_core.request.options import OPTIONS

PAGE = Path(__file__).with_name("options.md")
OPENING = """<!-- Written by docs/write_options.py. Change the option's help, and run that. -->
# Options

These are the flags of `mai cluster`, where `A,B` stands for a list of columns. Each flag that is not an output is also
a keyword of [`cluster`](python.md) in Python, with underscores for dashes, as in `row_weight`. `mai compare` takes
all but those that steer or name clusters. `mai assign` takes those for reading, and `--as-of`, `--join` and `--id`.
"""


def flags_of(parser: argparse.ArgumentParser) -> dict[str, argparse.Action]:
    actions = parser._actions  # noqa: SLF001  argparse has no public list of them
    return {action.option_strings[0]: action for action in actions if action.option_strings and action.dest != "help"}


def line(action: argparse.Action) -> str:
    """Return a flag's line in a Markdown table."""
    value = "" if action.nargs == 0 else action.metavar or ("NAME" if action.choices else action.dest.upper())
    spelling = f"{'` or `'.join(action.option_strings)} {value}".strip()
    meaning = (action.help or "").replace("%%", "%")
    if action.choices and not action.metavar:
        meaning += "; one of " + ", ".join(f"`{choice}`" for choice in action.choices)
    cells = (f"`{spelling}`", meaning)
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def section(heading: str, actions: Iterable[argparse.Action]) -> str:
    """Return a table of flags. A remark in brackets after the heading becomes a sentence under it."""
    title, _, remark = heading.removesuffix(")").partition(" (")
    sentence = [f"{remark[0].upper()}{remark[1:]}.", ""] if remark else []
    table = ["| Flag | Meaning |", "|---|---|", *map(line, actions)]
    return "\n".join([f"## {title[0].upper()}{title[1:]}", "", *sentence, *table, ""])


def page() -> str:
    _, command_parsers = parsers()
    commands = {name: flags_of(parser) for name, parser in command_parsers.items()}
    stages = {option.flag: option.stage for option in OPTIONS.values()}
    sections = [
        section(heading, (action for flag, action in commands["cluster"].items() if stages.get(flag) == stage))
        for stage, heading in HEADINGS.items()
    ]
    for name, flags in commands.items():
        own = [action for flag, action in flags.items() if flag not in stages]
        sections += [section(f"further flags of `mai {name}`", own)] if own else []
    return "\n".join([OPENING, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
