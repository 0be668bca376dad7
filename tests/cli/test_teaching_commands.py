import json

from click.testing import CliRunner

from aiguillage import ChatEngine
from aiguillage.cli import main

QUESTION = "How long is the frame warranty?"


def test_a_miss_is_listed_cured_and_withdrawn_and_cases_are_drafted(make_theme, model):
    folder = make_theme(
        {"documents/a.md": "The frame warranty lasts 7 years.", "tables/b.csv": "shop,sum\nA,1\nA,2\nB,3"}
    )

    def command(*words, fails=False):
        result = CliRunner().invoke(main, [*words, "--theme", str(folder)])
        assert bool(result.exit_code) == fails, result.output
        return result.output

    model.says("NOT FOUND")
    run = ChatEngine(folder).ask(QUESTION)
    assert [(row["run_id"], row["stage"]) for row in json.loads(command("review", "--json"))] == [(run.id, "misread")]
    assert "Give the right answer" in command("teach", "run", run.id, fails=True)
    assert "Approved answer." in command("teach", "run", run.id, "--answer", "7 years.")
    assert "Nothing to review" in command("review")
    command("teach", "withdraw", QUESTION)
    assert "Nothing is approved" in command("teach", "withdraw", QUESTION, fails=True)
    command("teach", "term", "ours", "--table", "b", "--where", "shop=A")
    assert "shop:" in (folder / "glossary.yaml").read_text()
    name = command("cases", "draft", "--number", "1").splitlines()[1].split()[0]
    assert command("cases", "review", "--keep", name) == ""
