"""What the views of verdicts on lots share."""

from influence.formats.spreadsheets.lot_records import Records
from influence.reporting.blocks import Column

MOST_LOTS = 200  # in a table


def action_text(action: str, draw_next: int) -> str:
    """Return a verdict, with any units that are still to be drawn."""
    return f"{action}, {draw_next:,} more" if draw_next else action


def record_columns(records: Records) -> list[Column]:
    """Return the user's own columns of a record of lots."""
    first_row = zip(records.header, records.rows[0])
    return [Column(title, "text" if isinstance(cell, str) else "count") for title, cell in first_row]
