import os

from aiguillage.system.files import write_atomically


def test_a_draft_that_a_kill_left_is_removed_and_a_recent_one_is_not(tmp_path):
    old, recent = (tmp_path / f".{digit * 32}.tmp" for digit in "01")
    old.touch(), recent.touch(), os.utime(old, (0, 0))
    write_atomically(tmp_path / "file", "text")
    assert {path.name for path in tmp_path.iterdir()} == {recent.name, "file"}
