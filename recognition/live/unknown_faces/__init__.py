"""Collection, clustering and retention of unidentified faces."""
