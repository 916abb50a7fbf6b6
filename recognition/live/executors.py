"""The threads that keep slow work off the event loop. Each kind has its own, so none waits for another."""

from concurrent.futures import ThreadPoolExecutor

# One thread, so that viewer contexts arrive in order, and after the warm-up.
GALLERY = ThreadPoolExecutor(1, "gallery")
UNKNOWN_FACES = ThreadPoolExecutor(1, "unknown-faces")
# Few, so that however many large frames arrive, the event loop keeps a fair part of a core.
SLOW_FRAMES = ThreadPoolExecutor(2, "slow-frames")
