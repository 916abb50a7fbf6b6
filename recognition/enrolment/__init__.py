"""Frames, uploads and folders turned into checked gallery photos."""
