"""The default descriptor: eigenfaces of oriented gradients."""
