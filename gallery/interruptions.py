"""Stopping a command. Until its change is final it can be interrupted, and after that it runs to its end."""

import signal
import threading

_past_return = threading.Event()


def interrupt_on_signals() -> None:
    """Treat `kill` and a closed terminal as Ctrl-C, so that they too tidy up. `nohup` is respected."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)


def ignore_interrupts() -> None:
    """Call this just before committing what cannot be undone, or a change that was made would look abandoned."""
    _past_return.set()


def _interrupt(*_: object) -> None:
    if not _past_return.is_set():
        raise KeyboardInterrupt
