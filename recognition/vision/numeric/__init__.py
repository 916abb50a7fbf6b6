"""Array types and numerical building blocks that know nothing of faces."""
