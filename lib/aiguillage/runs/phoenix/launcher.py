"""The child process that runs Phoenix: `python -m` this module, with the id of the process to end with."""

import os
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import psutil

from aiguillage.messages import msg


def main(app: int) -> None:
    threading.Thread(target=_end_with, args=(psutil.Process(app),), daemon=True).start()
    os.umask(0o077)

    import phoenix.server.app

    from aiguillage.runs.phoenix.sign_in import OwnersSignIn

    create_app, home = phoenix.server.app.create_app, Path(os.environ["PHOENIX_WORKING_DIR"]).parent
    # Before the import of the command, which takes this function by name.
    vars(phoenix.server.app)["create_app"] = lambda **settings: OwnersSignIn(create_app(**settings), home)
    import phoenix.server.main

    # Phoenix's gRPC port opens on every interface whatever its settings say, and we send over HTTP.
    if not hasattr(phoenix.server.app, "GrpcServer"):
        sys.exit(msg("This version of Phoenix cannot be kept on loopback. Install the one that Aiguillage asks for."))
    vars(phoenix.server.app)["GrpcServer"] = lambda *_, **__: nullcontext()
    sys.argv = ["phoenix", "serve"]
    phoenix.server.main.main()


def _end_with(app: psutil.Process) -> None:
    """An app that is killed cannot stop us. Whatever Phoenix had not stored yet is still in the outbox."""
    try:
        while app.is_running() and app.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]))
