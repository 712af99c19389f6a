"""Commands that measure quality and speed. README.md, beside this file, holds their current results."""
