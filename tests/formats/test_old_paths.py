from importlib import import_module

import pytest

from aiguillage.system.old_paths import MOVED


@pytest.mark.parametrize("old", MOVED)
def test_a_released_module_path_gives_the_moved_module(old):
    assert import_module(f"aiguillage.{old}") is import_module(f"aiguillage.{MOVED[old]}")


def test_the_modules_of_a_moved_package_follow_it():
    from aiguillage.knowledge.tables.catalog import Tables
    from aiguillage.records import phoenix
    from aiguillage.records.search import __name__ as moved_to

    assert (Tables.__module__, moved_to) == ("aiguillage.tables.catalog", "aiguillage.runs.search")
    assert phoenix is import_module("aiguillage.runs.phoenix")
    with pytest.raises(ModuleNotFoundError):
        import_module("aiguillage.records.nothing")
