"""Evidence of what happened: events and area history in SQLite, snapshots and clips beside it."""
