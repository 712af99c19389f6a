"""The `mai` command. Each subcommand imports what it needs, so that none waits for the others' libraries."""

import sys
from collections.abc import Sequence

from mai_core.base.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if not arguments or arguments[0] == "app":
        from mai_core.cli.launcher import launch

        return launch(arguments[1:])

    from mai_core.cli.arguments import parse

    for stream in (sys.stdout, sys.stderr):  # column names may not fit the console's encoding
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        options = parse(arguments)
        options.run(options)
    except InputError as error:
        print(f"mai: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("mai: Out of memory. Use fewer rows or columns, or a smaller embedding size.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
