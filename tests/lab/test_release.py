import pytest
from click.testing import CliRunner
from served import SHOP, new_theme, serving

from aiguillage import AiguillageError, ChatEngine, Publications, load_theme, prepare_release
from aiguillage.cli import main

CASES = "cases:\n- {question: 'When do you open?', contains: nine}\n- {question: 6 * 7, number: 42}\n"


@pytest.fixture
def shop(home):
    return new_theme("shop", SHOP | {"cases.yaml": CASES})


def reword(theme, file, old, new):
    theme.save(file, theme.read(file).replace(old, new))


def publish(*words, typed=None):
    return CliRunner().invoke(main, ["publish", "--theme", "shop", *words], input=typed)


def test_colleagues_get_what_was_published_until_it_is_rolled_back(shop):
    with serving(shop) as served:

        def hours():
            question = [{"role": "user", "content": "When do you open?"}]
            return served.openai().chat.completions.create(model="shop", messages=question).choices[0].message.content

        assert hours() == "We open at nine."
        assert "same as what is published" in publish().output
        reword(shop, "plans/hours.yaml", "nine", "ten")
        assert (hours(), ChatEngine(shop).ask("When do you open?").answer) == ("We open at nine.", "We open at ten.")
        stopped = publish("--yes")
        for line in ("Changed: plans/hours.yaml", "1 of 2 cases are right (2 before)", "broken: When do you open?"):
            assert line in stopped.output
        assert stopped.exit_code == 1 and hours() == "We open at nine."
        asked = len(served.runs())
        assert "Version 2 is served" in publish("--note", "winter", typed="y\n").output
        assert len(served.runs()) == asked and hours() == "We open at ten."
        publish("--rollback")
        assert hours() == "We open at nine." and "ten" in shop.read("plans/hours.yaml")
        assert "no such version" in publish("--rollback").output and "winter" in publish("--list").output


def test_prompts_and_settings_are_frozen_while_documents_and_tables_stay_live(shop, tmp_path):
    general = load_theme()
    ChatEngine(general).update_prompts({"next_step": "Published."})
    release = prepare_release(shop)
    ChatEngine(general).update_prompts({"next_step": "Edited while the cases ran."})
    release.publish()
    (tmp_path / "share").mkdir()
    (tmp_path / "share" / "keys.md").write_text("The spare keys hang in the kitchen.")
    shop.edit_config(lambda settings: settings.update(title="Draft", linked_folders=[str(tmp_path / "share")]))
    shop.add_file("tables/prices.csv", b"name,price\nbell,13\n")
    served = ChatEngine(Publications(shop).published())
    assert (served.theme.title, served.get_prompts()["next_step"]) == ("The shop", "Published.")
    assert served.call_tool("table_tool", table="prices")["rows"] == [{"name": "bell", "price": 13}]
    assert served.search("spare keys")[0].source == "share/keys.md"
    assert prepare_release(shop).files == ["theme.yaml", "prompts/next_step.txt"]
    (shop.folder / "theme.yaml").write_text("title: [")
    assert served.ask("When do you open?").answer == "We open at nine."


def test_a_faulty_draft_is_not_published_and_a_bundled_themes_edits_are(shop):
    shop.save("plans/hours.yaml", "kind: nonsense")
    with pytest.raises(AiguillageError, match=r"cannot be published.*hours"):
        prepare_release(shop)
    general = load_theme()
    general.remove("plans/thanks.yaml")
    prepare_release(general).publish()
    general.reset()
    plans = ChatEngine(Publications(general).published()).plans.plans
    assert "thanks" not in plans and "greeting" in plans
