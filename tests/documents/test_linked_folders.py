import json
import threading

import pytest
from click.testing import CliRunner

from aiguillage import AiguillageError, ChatEngine
from aiguillage.cli.ingest import command
from aiguillage.documents import freshness, linked


@pytest.fixture
def share(make_theme):
    return make_theme({"baux/garage.txt": "Le portail ouvre avec 4812.", "b.txt": "La girafe dort."}, name="partage")


@pytest.fixture
def knowledge(make_theme, share):
    settings = f"retrieval: {{embedder: none}}\nlinked_folders: [{json.dumps(str(share))}]"
    return ChatEngine(make_theme({"theme.yaml": settings})).knowledge


def sources(knowledge, query):
    return [passage.source for passage in knowledge.search(query)]


def test_a_linked_folder_is_read_in_place_and_followed(knowledge, share):
    assert sources(knowledge, "portail") == ["partage/baux/garage.txt"]
    assert knowledge.path("partage/baux/garage.txt") == share / "baux/garage.txt"
    (share / "baux/garage.txt").write_text("Le lion garde la porte.")
    (share / "b.txt").rename(share / "c.txt")
    assert (sources(knowledge, "portail"), sources(knowledge, "girafe")) == ([], ["partage/c.txt"])
    for refused in (lambda: knowledge.remove("partage/c.txt"), lambda: knowledge.path("partage/../mine/theme.yaml")):
        with pytest.raises(AiguillageError):
            refused()
    assert (share / "c.txt").exists()


@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_an_unreachable_folder_is_reported_and_keeps_its_passages(knowledge, share, leaves_a_mount_point):
    knowledge.ingest()
    away = share.rename(share.with_name("away"))
    if leaves_a_mount_point:
        share.mkdir()
    for report in (knowledge.ingest(), knowledge.rebuild()):
        assert (report.removed, report.passages, "passages are kept" in report.problems["partage/"]) == ([], 2, True)
    assert (sources(knowledge, "girafe"), len(knowledge.files())) == (["partage/b.txt"], 2)
    assert str(share) in knowledge.searcher.indexer.gaps()[0]
    away.replace(share)
    assert (knowledge.ingest().unchanged, knowledge.searcher.indexer.gaps()) == (2, [])


def test_a_share_that_hangs_holds_no_question_up(knowledge, monkeypatch):
    knowledge.ingest()
    gate, real = threading.Event(), linked.walk_files
    monkeypatch.setattr(linked, "walk_files", lambda *arguments: gate.wait() and real(*arguments))
    monkeypatch.setattr(freshness, "SHARE_SECONDS", 0.05)
    monkeypatch.setattr(linked, "SILENCE_SECONDS", 0.05)
    try:
        assert sources(knowledge, "girafe") == ["partage/b.txt"]
        assert "slow to answer" in knowledge.ingest().problems["partage/"]
    finally:
        gate.set()
    assert knowledge.ingest().problems == {}


def test_the_command_links_and_unlinks(make_theme, share):
    theme = str(make_theme({"theme.yaml": "retrieval: {embedder: none}"}))
    assert "2 added" in CliRunner().invoke(command, [theme, "--link", str(share)]).stdout
    assert "not a folder" in str(CliRunner().invoke(command, [theme, "--link", str(share / "no")]).exception)
    assert "2 removed" in CliRunner().invoke(command, [theme, "--unlink", "partage"]).stdout
    assert (share / "b.txt").exists()


def test_links_that_loop_or_lead_nowhere_are_named_and_stop_nothing(make_theme):
    folder = make_theme(
        {
            "documents/a/x.txt": "La girafe dort.",
            "documents/b/y.txt": "Un mot.",
            "theme.yaml": "retrieval: {embedder: none}",
        }
    )
    for link, target in [
        ("self.txt", "self.txt"),
        ("lost.txt", "nowhere"),
        ("a/to_b", "../b"),
        ("b/to_a", "../a"),
        ("up", ".."),
    ]:
        (folder / "documents" / link).symlink_to(target)
    engine = ChatEngine(folder)
    assert engine.ask("2 + 2").value == 4
    report = engine.ingest()
    assert (list(report.problems), "leads to no file" in report.problems["self.txt"]) == (
        ["lost.txt", "self.txt"],
        True,
    )
    assert {"a/x.txt", "b/to_a/x.txt"} <= set(report.added) and len(sources(engine.knowledge, "girafe")) == 1
