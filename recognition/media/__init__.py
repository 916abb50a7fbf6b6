"""File discovery, and image and video decoding. It imports no Django."""
