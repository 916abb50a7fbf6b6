"""Face tracking across frames, and score fusion along a track."""
