import subprocess
import sys


def modules_loaded_by(code):
    """In a new process, since the tests' own has imported everything."""
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
