"""A town's spending, and a plan that reads a question on it as a test chooses, with no model."""

import yaml

QUESTION = "combien d'essence en 2025 ?"
ON_REPAIRS = "SELECT sum(montant) FROM depenses WHERE nature = 'ENTRETIEN'"


def plan(select=ON_REPAIRS, question=QUESTION, **arguments):
    step = {"id": "it", "tool": "table_query", "with": {"table": "depenses", "select": select, **arguments}}
    said = {"fr": "{it.text}\n\n{it.note}"}
    keys = {"patterns": {"fr": [question.strip(" ?")]}, "steps": [step], "answer": said, "value": "{it.value}"}
    return yaml.safe_dump({"description": "Spending.", "kind": "direct", **keys})


FILES = {
    "theme.yaml": "language: fr\nretrieval: {embedder: none, reranker: none}\n",
    "tables/depenses.csv": """\
        Date;Nature;Service;Sens;Montant;QteLivree
        15/03/2025;CARBURANTS;Voirie;F;100 €;60
        20/04/2025;CARBURANTS;Parcs <b>*;F;40 €;25
        21/04/2025;ENTRETIEN;Voirie;I;7 €;1
        02/07/2024;CARBURANTS;Voirie;F;1 000 €;700
    """,
    "tables/recettes.csv": "Jour;Nature;Recette\n15/03/2025;ENTRETIEN;3\n16/03/2025;LOYERS;9\n16/03/2024;ENTRETIEN;5\n",
    "plans/spending.yaml": plan(period="2025"),
}
