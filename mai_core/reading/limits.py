"""The sizes past which input is refused or narrowed. The README beside this file lists them."""

from mai_core.base.errors import InputError

MAX_BYTES = 500 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 150_000_000
MAX_LINE = 4_000_000  # characters, as is the next
MAX_CELL = 1_000_000
MAX_LEVELS = 50
MAX_PLAIN_WIDTH = 8_000
MAX_COUPLED_WIDTH = 100_000


def size_beside_limit(size: int, limit: int) -> str:
    """Write a size and the limit that it passes, in bytes if megabytes would make them look equal.

    >>> size_beside_limit(3 * 2**20, 2**20), size_beside_limit(2**20 + 1, 2**20)
    ('3 MB; the limit is 1 MB', '1,048,577 bytes; the limit is 1,048,576 bytes (1 MB)')
    """
    size_text = f"{size / 2**20:,.0f} MB"
    limit_text = f"{limit / 2**20:,.0f} MB"
    if size_text == limit_text:
        return f"{size:,} bytes; the limit is {limit:,} bytes ({limit_text})"
    return f"{size_text}; the limit is {limit_text}"


def check_bytes(size: int) -> None:
    """Refuse a file that is too large."""
    if size > MAX_BYTES:
        raise InputError(
            f"The file is {size_beside_limit(size, MAX_BYTES)}. "
            "Drop columns that you do not need, or take a sample of the rows."
        )


def check_unpacked(size: int) -> None:
    """Refuse a compressed file that unpacks to too many bytes."""
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to at least {size_beside_limit(size, MAX_UNPACKED_BYTES)}. "
            "Save the table alone as CSV, or take a sample of the rows."
        )


def check_line(number: int, length: int) -> None:
    """Refuse a line of text that is too long."""
    if length > MAX_LINE:
        raise InputError(
            f"Line {number:,} has more than {MAX_LINE:,} characters, the limit. Check that the file is a table with "
            "one row a line."
        )


def check_cell(length: int) -> None:
    """Refuse a cell that is too long."""
    if length > MAX_CELL:
        raise InputError(
            f"A cell has {length:,} characters; the limit is {MAX_CELL:,}. Shorten it, or drop its column."
        )


def check_shape(rows: int, columns: int, spare_rows: int = 0) -> None:
    """Refuse too many rows, columns or cells. `spare_rows` allows for titles and a header still counted as rows."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Drop columns, or check that the table is not on its side."
        )
    if rows - spare_rows > MAX_ROWS:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows, the limit. Take a sample of the rows.")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has more than {MAX_CELLS:,} cells, the limit. Drop columns or take a sample of the rows."
        )
