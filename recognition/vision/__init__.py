"""The eigenface pipeline: arrays in, values out, and no web framework."""
