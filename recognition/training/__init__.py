"""Eigenspace versions, the jobs that train them, and the roster that serves them."""
