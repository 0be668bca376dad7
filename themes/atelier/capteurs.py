"""The workshop's sensor service. The workshop is fictional, so its readings are simulated: one a minute.

GET /capteurs/NAME         the latest reading
GET /capteurs/NAME/serie   the last twenty
"""

import json
import random
import sys
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

# Unit, usual level and noise of each sensor.
SENSORS = {"pression": ("bar", 8.0, 0.08), "temperature": ("°C", 19.0, 0.2)}
SERIES_LENGTH = 20
# The compressor loses pressure this often, so that the alert has something to find.
MINUTES_BETWEEN_DROPS = 30


def reading(sensor: str, minute: int) -> dict[str, Any]:
    """The same for every process that asks about that minute."""
    _, level, noise = SENSORS[sensor]
    value = random.Random(f"{sensor} {minute}").gauss(level, noise)
    if sensor == "pression" and minute % MINUTES_BETWEEN_DROPS == 0:
        value -= 2.5
    return {"valeur": round(value, 2), "horodatage": datetime.fromtimestamp(minute * 60, UTC).isoformat()}


def reply_to(path: str, minute: int) -> dict[str, Any] | None:
    match path.strip("/").split("/"):
        case ["capteurs", sensor] if sensor in SENSORS:
            return {"unite": SENSORS[sensor][0], **reading(sensor, minute)}
        case ["capteurs", sensor, "serie"] if sensor in SENSORS:
            minutes = range(minute - SERIES_LENGTH + 1, minute + 1)
            return {"unite": SENSORS[sensor][0], "mesures": [reading(sensor, past) for past in minutes]}
    return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        reply = reply_to(self.path, int(time.time() // 60))
        self.send_response(200 if reply else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply or {"capteurs": list(SENSORS)}).encode())

    def log_message(self, *args: Any) -> None:
        pass


def main() -> None:
    # Port 0 takes a free one, so that several processes can each run their own.
    server = ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_address[1]}", flush=True)
    sys.stdin.read()  # returns when whoever started us is gone, however it ended


if __name__ == "__main__":
    main()
