"""A REST API that speaks CompreFace's recognition protocol."""
