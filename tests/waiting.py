import time
from contextlib import suppress


def eventually(find, seconds=120, despite=()):
    """What `find` gives once it gives something. Errors of the kinds in `despite` mean "not yet"."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(despite):
            if found := find():
                return found
        time.sleep(0.1)
    raise AssertionError(f"still nothing after {seconds} s")
