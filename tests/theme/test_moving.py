import shutil

import pytest

from aiguillage import ChatEngine, load_theme
from aiguillage.theme import create_theme

FILES = {"theme.yaml": "title: Club", "documents/rules.md": "Boats are back by six."}


def questions(theme):
    return [run.question for run in ChatEngine(theme).runs()]


def to_another_disk(source, target):
    shutil.copytree(source, target)
    shutil.rmtree(source)


@pytest.mark.parametrize("move", [shutil.move, to_another_disk])
def test_a_moved_theme_keeps_its_runs_and_a_copy_has_its_own(make_theme, tmp_path, home, move):
    folder = make_theme(FILES)
    ChatEngine(folder).ask("1 + 1")
    assert questions(shutil.copytree(folder, tmp_path / "copy")) == []
    (home / "themes").mkdir()
    for place in (tmp_path / "renamed é", home / "themes" / "club", tmp_path / "mine"):
        move(folder, folder := place)
        assert questions(folder) == ["1 + 1"] and load_theme(load_theme(folder).address).folder == folder


def test_a_renamed_theme_is_known_despite_an_edit_and_leaves_nothing_to_the_next_of_its_name(home, tmp_path):
    theme = create_theme("club")
    theme.add_file("documents/rules.md", b"Boats are back by six.")
    ChatEngine("club").ask("1 + 1")
    moved = theme.folder.rename(tmp_path / "rowing")
    (moved / "theme.yaml").write_text("title: Rowing club")
    assert questions(moved) == ["1 + 1"]
    assert questions(create_theme("club")) == [] and questions(moved) == ["1 + 1"]


def test_a_new_theme_inherits_nothing_from_a_deleted_one(make_theme):
    load_theme(folder := make_theme(FILES)).trust()
    ChatEngine(folder).ask("1 + 1")
    shutil.rmtree(folder)
    other = load_theme(make_theme(FILES | {"documents/rules.md": "No dogs."}, "other"))
    assert questions(other) == [] and not other.trusted
