import pytest

from aiguillage import ChatEngine

CATALOGUE = """\
nom;prix_ht;poids_kg
vélo Aubrac;1075;13,4
vélo Cévennes;1490;9,8
casque Milan;49;0,28
"""
PRICE_PLAN = """\
description: Prix TTC d'un article du catalogue.
kind: direct
slots:
  article: {type: choice, from: catalogue.nom}
  quantity: {type: number, default: 1}
patterns:
  fr:
    - "[quel est] [le] prix TTC (du|de la|de l') {article}"
    - "[quel est] [le] prix TTC de {quantity} {article}"
  en: ["[what is] [the] gross price of [the] {article}"]
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "{article}"}}}
  - {id: somme, tool: calcul_tool, with: {expression: "{quantity} * {ligne.prix_ht}"}}
  - {id: taxe, tool: tva_tool, with: {amount: "{somme.value}"}}
answer: "{article} : {taxe.total} € TTC."
value: "{taxe.total}"
"""
LEVEL_PLAN = """\
description: Level of a river at a station.
kind: direct
slots: {station: text}
patterns:
  en: ["[what is] [the] level (of|at) {station}"]
  fr: ["[quel est] [le] niveau (de|d'|à) {station}"]
answer: "{station}: 2 m."
"""
DOCUMENTS = {
    "documents/revision.md": """\
        # Révision
        Une révision complète coûte 119 €. Une révision simple coûte 59 €.
        La durée moyenne d'une révision est de 2 heures.
        """,
    "documents/location.md": """\
        # Location
        La location d'un tandem coûte 28 € par jour. Les groupes de 8 personnes ont une remise de 15 %.
        """,
    "documents/warranty.md": """\
        # Warranty
        The frame of the Aubrac has a warranty of 5 years. The frame of the Cévennes has a warranty of 10 years.
        Since 2019 the workshop has employed 7 mechanics.
        """,
    "documents/vat.md": "# Repairs\nThe VAT rate that applies to repairs is 20 %. Labour costs 54 € excluding VAT.\n",
}


@pytest.fixture
def engine_with(make_theme):
    return lambda files: ChatEngine(make_theme(files))


@pytest.fixture
def shop(engine_with):
    """A table, documents, and two direct plans."""
    plans = {"plans/prix_ttc.yaml": PRICE_PLAN, "plans/level.yaml": LEVEL_PLAN}
    return engine_with({"tables/catalogue.csv": CATALOGUE, **plans, **DOCUMENTS})
