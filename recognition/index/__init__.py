"""The per-process gallery cache, and the matchers that it builds for each audience."""
