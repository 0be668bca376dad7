import pytest

from aiguillage import AiguillageError, ChatEngine
from aiguillage.errors import EditConflict, StorageError
from aiguillage.theme import create_theme, list_themes, load_theme


def test_edits_to_a_bundled_theme_go_to_an_overlay_that_reset_removes():
    theme = load_theme("atelier")
    shipped = (theme.folder / "theme.yaml").read_bytes()
    theme.edit_config(lambda settings: settings.update(title="Mine"))
    theme.remove("plans/calcul.yaml")
    assert theme.title == "Mine" and "calcul.yaml" not in theme.files("plans")
    assert (theme.folder / "theme.yaml").read_bytes() == shipped and "calcul.yaml" in load_theme().files("plans")
    theme.reset()
    assert theme.title != "Mine" and "calcul.yaml" in theme.files("plans")


def test_settings_pasted_from_a_web_page_can_be_edited(make_theme):
    theme = load_theme(make_theme({"theme.yaml": "limits:  # ours\n\u00a0\u00a0steps: 3\n"}))
    theme.edit_config(lambda settings: settings["limits"].update(seconds=9))
    assert (theme.config.limits.steps, theme.config.limits.seconds) == (3, 9)
    assert "# ours" in theme.read("theme.yaml")


def test_a_save_keeps_versions_and_never_overwrites_another_edit():
    theme = create_theme("mine")
    theme.save("prompts/native_header.txt", "one", note="first")
    (theme.folder / "prompts/native_header.txt").write_text("from an editor")
    with pytest.raises(EditConflict):
        theme.save("prompts/native_header.txt", "two", expected="one")
    theme.save("prompts/native_header.txt", "two", expected="from an editor")
    assert [version.text for version in theme.versions("prompts/native_header.txt")][1:] == [
        "one",
        "from an editor",
        "two",
    ]
    assert "mine" in list_themes() and theme.trusted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title: A\npersonna: B", "line 2: unknown key 'personna'. Did you mean 'persona'"),
        ("tools:\n  tva_tool:\n    approval: alow", "line 3: .*Did you mean 'allow'"),
        ("title: A\ntitle: B", "line 2: 'title' is given twice"),
        ("title: [", r"line \d"),
        ("format: 2\nnovelty: 1", "Upgrade Aiguillage"),
    ],
)
def test_a_faulty_theme_file_names_its_line_and_cure(make_theme, text, message):
    with pytest.raises(AiguillageError, match=message):
        ChatEngine(make_theme({"theme.yaml": text}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "mac-roman"])
def test_a_theme_file_reads_the_same_however_it_was_saved(make_theme, encoding):
    assert load_theme(make_theme({"theme.yaml": "title: Vélos à l'été\r\n".encode(encoding)})).title == "Vélos à l'été"


def test_an_unknown_theme_names_the_nearest():
    with pytest.raises(AiguillageError, match="Did you mean 'atelier'"):
        ChatEngine("atleier")


def test_a_path_cannot_leave_the_theme():
    with pytest.raises(AiguillageError, match="outside the theme"):
        load_theme().add_file("documents/../../x", b"")


def test_a_home_that_cannot_be_written_is_a_clear_error(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AIGUILLAGE_HOME", str(tmp_path / "file" / "home"))
    with pytest.raises(StorageError, match="AIGUILLAGE_HOME"):
        ChatEngine().ask("2+2")
