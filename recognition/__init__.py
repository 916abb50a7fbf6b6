"""Finding, enrolling and recognising faces."""
