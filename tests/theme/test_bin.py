import os

import pytest

from aiguillage import AiguillageError
from aiguillage.theme import load_theme


def test_a_removed_or_replaced_file_comes_back_with_its_date_and_address(make_theme):
    theme = load_theme(make_theme({"documents/site/a[1].md": "old", "documents/site/.a[1].md.url": "http://a"}))
    file, address = "documents/site/a[1].md", theme.folder / "documents/site/.a[1].md.url"
    os.utime(theme.find(file), (1e9, 1e9))
    theme.add_file(file, b"old")
    assert theme.bin.entries() == []
    os.utime(theme.find(file), (1e9, 1e9))
    theme.remove(file)
    address.unlink()
    theme.add_file(file, b"new")
    (removed,) = theme.bin.entries()
    theme.restore(removed)
    assert (theme.read(file), theme.find(file).stat().st_mtime, address.read_text()) == ("old", 1e9, "http://a")
    (replaced,) = theme.bin.entries()
    assert replaced.cause == "replaced" and "new" in [path.read_text() for path in theme.bin.files(replaced)]
    with pytest.raises(AiguillageError, match="no longer"):
        theme.restore(removed)


def test_what_a_reset_drops_can_be_restored():
    theme = load_theme("atelier")
    theme.add_file("documents/mine.md", b"Mine.")
    theme.reset()
    assert not theme.find("documents/mine.md")
    theme.restore(*theme.bin.entries())
    assert theme.read("documents/mine.md") == "Mine."
