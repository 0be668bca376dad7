"""The real server of `aiguillage serve`, in a thread, and a small office for it to serve."""

import threading
import time
from contextlib import contextmanager
from textwrap import dedent

import httpx
import openai
from scripted_model import Reply

from aiguillage.serve.app import build_app
from aiguillage.serve.desk import Desk
from aiguillage.serve.limits import Limits
from aiguillage.serve.listening import listen, web_server
from aiguillage.theme import create_theme

PASSWORD = "seven green bicycles"
WARRANTY = "How long is the frame warranty?"
_KEYWORDS_ONLY = "retrieval: {embedder: none, reranker: none}\n"
SHOP = {
    "theme.yaml": f"title: The shop\nsample_questions: ['What is 6 times 7?']\n{_KEYWORDS_ONLY}",
    "documents/warranty.md": "# Warranty\nThe frame warranty lasts 7 years. Tyres are not covered.\n",
    "tables/prices.csv": "name,price\nbell,12\npump,25\n",
    "tools.py": '''
        import time
        from pathlib import Path

        class ThemeToolKit:
            acts = ("order",)

            def order(self, quantity: int) -> dict:
                """Order spare parts."""
                return self._log(f"order {quantity}")

            def ring(self, seconds: float) -> dict:
                """Ring the bell."""
                done = self._log("ring")
                time.sleep(seconds)
                return done

            def _log(self, line):
                with Path(__file__).with_name("calls.log").open("a") as log:
                    log.write(line + "\\n")
                return {"done": line}
    ''',
    "plans/order.yaml": """
        description: Order parts.
        kind: direct
        slots: {count: {type: number}}
        patterns: {en: ["order {count} parts"]}
        steps: [{id: call, tool: order, with: {quantity: "{count}"}}]
        answer: {en: "Done: {call.done}."}
    """,
    "plans/ring.yaml": """
        description: Ring the bell.
        kind: direct
        slots: {seconds: {type: number}}
        patterns: {en: ["ring for {seconds} seconds"]}
        steps: [{id: call, tool: ring, with: {seconds: "{seconds}"}}]
        answer: {en: "Rung."}
    """,
    "plans/hours.yaml": """
        description: Opening hours.
        kind: direct
        patterns: {en: ["when do you open"]}
        answer: {en: "We open at nine."}
    """,
}
PAYROLL = {
    "theme.yaml": f"title: Payroll\n{_KEYWORDS_ONLY}",
    "documents/bonus.md": "# Bonus\nThe director's yearly bonus is 9000 euros.\n",
    "tables/wages.csv": "name,wage\nZoe,3100\n",
}


def new_theme(name, files):
    theme = create_theme(name)
    for relative, text in files.items():
        theme.add_file(relative, dedent(text).lstrip().encode())
    return theme


def calls_made(theme):
    log = theme.folder / "calls.log"
    return log.read_text().splitlines() if log.exists() else []


def held(model, text):
    """Queue a reply that the model keeps back. Gives two events: it was asked, and it may answer."""
    asked, release = threading.Event(), threading.Event()
    model.says(lambda request: (asked.set(), release.wait(60), Reply(text))[-1])
    return asked, release


class Served:
    def __init__(self, desk, url):
        self.desk, self.url = desk, url

    def openai(self, key="none", **options):
        http = openai.DefaultHttpxClient(verify=False)  # loading certificates takes longer than most tests
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=key, http_client=http, **options)

    def http(self, name=None):
        client = httpx.Client(base_url=self.url, follow_redirects=True, verify=False, timeout=60)
        if name:
            client.post("/sign-in", data={"name": name, "password": PASSWORD}).raise_for_status()
        return client

    def runs(self, theme="shop"):
        return list(self.desk.store.iter_runs(theme))


@contextmanager
def serving(*themes, port=0, provider=None, keep_days=None, until_accounts="open", behind_tls_proxy=False, **limits):
    desk = Desk(themes, Limits(**limits), until_accounts=until_accounts)
    server = web_server(build_app(desk, provider=provider, keep_days=keep_days, behind_tls_proxy=behind_tls_proxy))
    with listen("127.0.0.1", port, desk.accounts) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        try:
            yield Served(desk, url)
        finally:
            server.should_exit = True
            thread.join()
