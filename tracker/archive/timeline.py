"""When the texts that pass a filter came."""

import sqlalchemy as sql

from tracker.archive.messages import Timeline, TimelineQuery
from tracker.archive.schema import texts
from tracker.archive.selection import Selection
from tracker.archive.shelves import Shelf
from tracker.errors import UserError


def timeline(shelf: Shelf, query: TimelineQuery) -> Timeline:
    selection = Selection(shelf, query)
    low, _, since, until = selection.range
    if since is not None and until is not None:
        offset, length = texts.c.time - since, until - since
    elif query.after_position is not None and (query.last_position or 0) > query.after_position:
        offset, length = texts.c.key - low, (query.last_position or 0) - query.after_position
    else:
        raise UserError("Give the period's two ends: `since` and `until`, or `after_position` and `last_position`.")
    bucket = (offset // -(-length // query.buckets)).label("bucket")
    counts = dict(shelf.run(selection.select(bucket, sql.func.count()).group_by("bucket")).all())
    return Timeline(shelf.name, [counts.get(index, 0) for index in range(query.buckets)])
