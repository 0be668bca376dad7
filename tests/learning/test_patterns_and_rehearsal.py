import pytest

from aiguillage import AiguillageError
from aiguillage.learning.patterns import with_patterns
from aiguillage.learning.rehearsal import rehearse
from aiguillage.routing.check import check_plans

PLAN = """
description: Le prix d'un lot.
kind: direct
slots: {article: {type: choice, from: catalogue.nom}, n: number, client: text}
examples: ["Bonjour, chiffre 3 unités du vélo Aubrac pour Paul Roy"]
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "{article}"}}}
  - {id: lot, tool: calcul_tool, with: {expression: "{n} * {ligne.prix_ht}"}}
answer: "{client} : {lot.value}"
"""


def test_a_direct_plan_with_no_pattern_gets_one_from_its_question(engine):
    engine.plans.save("lot", PLAN)
    assert "never answers" in check_plans(engine.router, only="lot")[0]
    engine.plans.save("lot", with_patterns(engine.plans, "lot", PLAN))
    assert check_plans(engine.router) == []
    assert engine.ask("Chiffre 2 unités du casque pour Anne").answer == "Anne : 98"
    unplaced = PLAN.replace("3 unités", "des unités")
    assert with_patterns(engine.plans, "lot", unplaced) == unplaced


def test_a_misspelt_column_is_refused_and_another_misspelt_key_fails_the_plans_question(engine):
    with pytest.raises(AiguillageError, match="Did you mean 'stock'"):
        engine.plans.save("lot", PLAN.replace("{lot.value}", "{ligne.stok}"))
    plan = engine.plans.save("lot", with_patterns(engine.plans, "lot", PLAN.replace("lot.value", "lot.valeu")))
    (failure,) = rehearse(engine.router, plan)
    assert "Did you mean 'value'" in failure and list(engine.runs()) == []
