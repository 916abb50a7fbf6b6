"""The live page, the camera sockets and the learning step for returning strangers."""
