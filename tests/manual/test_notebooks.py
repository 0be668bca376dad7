from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_to_its_end(path, model, tmp_path, quick_atelier):
    model.keeps_answering("Dix ans.")
    notebook = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert notebook.cells[-1].outputs
    assert any("text/html" in output.get("data", {}) for output in outputs)
