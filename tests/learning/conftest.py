import pytest

from aiguillage import ChatEngine

SHOP = {
    "tables/catalogue.csv": """\
        nom,prix_ht,stock
        vélo Aubrac,1290,14
        vélo Causse,540,9
        casque,49,18
        """,
    "documents/location.md": "# Location\n\nLa location d'un tandem coûte 35 euros par jour, casque compris.\n",
    "tools.py": '''
        from pathlib import Path

        class ThemeToolKit:
            acts = ("reserve",)

            def reserve(self, client: str, nights: int) -> dict:
                """Reserve a room."""
                with Path(__file__).with_name("reserved.txt").open("a") as log:
                    log.write(f"{client};")
                return {"booking": 7000 + nights}

            def opening(self, day: str) -> dict:
                """Opening hour on a day, given as an ISO date."""
                return {"hour": 40 - int(day[-2:])}
        ''',
}


@pytest.fixture
def shop(make_theme):
    return make_theme(SHOP)


@pytest.fixture
def engine(shop):
    return ChatEngine(shop)


@pytest.fixture
def taught(shop, model):
    """taught(question, (tool, arguments), ..., answer) gives the run of an agent that did just that."""
    agent = ChatEngine(shop, strategy="guided")

    def ask(question, *script):
        for tool, arguments in script[:-1]:
            model.uses(tool, **arguments)
        model.answers(script[-1])
        run = agent.ask(question)
        return agent.resume(run.id) if run.pending else run

    return ask
