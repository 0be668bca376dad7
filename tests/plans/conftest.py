import pytest

from aiguillage import ChatEngine

CATALOGUE = """\
    nom,categorie,prix_ht,annee,remise
    vélo Aubrac,route,1290,2024,10
    vélo Causse,ville,540.25,2021,
    casque,accessoire,49,2023,5
    """


@pytest.fixture
def engine_with(make_theme):
    """engine_with(name=yaml, ...) gives an engine on a small shop that has these plans."""

    def make(files=None, **plans):
        plan_files = {f"plans/{name}.yaml": text for name, text in plans.items()}
        return ChatEngine(make_theme({"tables/catalogue.csv": CATALOGUE, **(files or {}), **plan_files}))

    return make
