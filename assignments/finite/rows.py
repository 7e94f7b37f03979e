"""Where to put the one row that decides a case."""


def early_row(m: int) -> int:
    """A row that survives any usual slice of a sample of m rows.

    Code that fails only when the last row decides looks as if it skipped that row, and is told so.
    A failure on this row rules that hint out.
    """
    return min(2, m - 1)
