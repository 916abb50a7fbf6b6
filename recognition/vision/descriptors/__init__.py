"""The Descriptor interface, its registry, and the shipped descriptors."""
