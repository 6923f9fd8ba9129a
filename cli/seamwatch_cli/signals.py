"""Clean shutdown."""

import signal
import threading


def stop_on_signals() -> threading.Event:
    """Return a flag that Ctrl-C and SIGTERM set."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # In a thread, since the handler may interrupt the main thread while that holds the flag's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
