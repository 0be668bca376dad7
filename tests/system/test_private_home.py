import os

import pytest

from aiguillage import ChatEngine, load_theme
from aiguillage.system.files import ensure_dir
from aiguillage.system.owner_token import key_for, owner_token

FILES = {"theme.yaml": "retrieval: {embedder: none}", "documents/gate.md": "The gate code is 4471."}


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def open_to_others(home):
    kept = [path for path in [home, *home.rglob("*")] if path.suffix != ".lock"]
    return [path.name for path in kept if path.stat().st_mode & 0o077]


def test_a_new_home_is_private_and_an_open_one_is_shut(home, make_theme):
    engine = ChatEngine(make_theme(FILES))
    engine.ask("2 + 2"), engine.search("gate"), owner_token(home)
    assert {"runs.sqlite", "index.sqlite", "token"} <= {path.name for path in home.rglob("*")}
    assert open_to_others(home) == []

    for path in [home, *home.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    (engine.theme.state_dir / "link").symlink_to(engine.theme.folder)
    assert len(list(ChatEngine().runs())) == 0 and owner_token(home)
    assert open_to_others(home) == ["link"] and (engine.theme.folder / "theme.yaml").stat().st_mode & 0o044


def test_a_folder_shared_by_every_user_is_not_taken_from_them(home):
    home.mkdir()
    home.chmod(0o1777)
    ChatEngine().ask("2 + 2"), ensure_dir(home / "state" / "general")
    assert open_to_others(home) == ["home"]


def test_an_edit_keeps_the_rights_of_a_file_outside_the_home(make_theme):
    theme = load_theme(make_theme(FILES))
    (theme.folder / "theme.yaml").chmod(0o640)
    theme.edit_config(lambda settings: settings.update(title="Mine"))
    assert (theme.folder / "theme.yaml").stat().st_mode & 0o777 == 0o640


def test_the_token_lasts_until_its_file_is_emptied_or_deleted(home):
    token, key = owner_token(home), key_for("serve", home)
    assert owner_token(home) == token and token not in key and key != key_for("other", home)
    (home / "token").write_text("\n")
    assert owner_token(home) not in ("", token) and key_for("serve", home) != key
