import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from aiguillage.errors import AiguillageError, StorageError
from aiguillage.runs.conversations import Conversations
from aiguillage.runs.events import ApprovalDecided, ApprovalRequested, Asked, Asker, Finished, Thought
from aiguillage.runs.search import RunFilter, search_runs
from aiguillage.runs.store import Rating, RunStore
from aiguillage.system import redaction

WRITER = """
import sys
from aiguillage.runs.events import *
from aiguillage.runs.store import RunStore
store = RunStore(sys.argv[1])
def begin(name):
    store.append(name, Asked(run_id=name, question=name, theme="general", conversation="c", language="en"))
for number in range(20):
    begin(name := f"{sys.argv[2]}{number}")
    store.append(name, Finished(stop="answered", answer=name))
begin(name := sys.argv[2])
store.append(name, ToolStarted(call_id="1", tool="look", arguments={}))
store.append(name, ToolStarted(call_id="2", tool="book", arguments={}, acts=True))
print(flush=True)
sys.stdin.read()
"""


def writer(home, name):
    return subprocess.Popen([sys.executable, "-c", WRITER, home, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def test_a_run_reads_back_from_another_store_and_its_summary_agrees(home, save):
    run_id = save("Où ?", "Ici.", track="tool", model_seconds=2)
    run = RunStore(home).get(run_id)
    (summary,) = search_runs(RunStore(home)).runs
    assert (run.question, run.answer, run.route.kind, run.stop) == ("Où ?", "Ici.", "tool", "answered")
    assert (summary.model_seconds, summary.tokens, summary.joules) == (run.cost.model_seconds, 35, run.cost.joules)
    assert summary.wall_seconds == pytest.approx(run.cost.wall_seconds)


def test_runs_come_newest_first_for_their_theme_only(store, save):
    ids = [save() for _ in range(120)]
    save(theme="other")
    assert [run.id for run in store.iter_runs("general")] == ids[::-1]


def test_history_leaves_out_trials_and_unfinished_runs(store, save):
    first, second = save(), save()
    save(live=False), save(stop=None)
    lab = save(live=False, conversation="lab")
    assert [run.id for run in store.recent("general", "c", 5)] == [first, second]
    assert [run.id for run in store.recent("general", "c", 5, before=store.get(second).started)] == [first]
    assert [run.id for run in store.recent("general", "lab", 5)] == [lab]


def test_processes_and_threads_share_a_new_home_and_a_killed_run_says_so(home, store, save):
    with writer(home, "a") as first, writer(home, "b") as second, ThreadPoolExecutor(8) as pool:
        mine = list(pool.map(lambda number: save(str(number), str(number)), range(40)))
        first.stdout.readline(), second.stdout.readline()
        assert store.get("a").stop is None
        first.kill(), first.wait()
        killed = store.get("a")
        assert killed.stop == "error" and "interrupted" in killed.answer
        assert "book had started: outcome unknown" in killed.answer and "look" not in killed.answer
        assert list(store.under_way()) == ["b"]
    assert search_runs(store, RunFilter(stop="error")).total == 2
    finished = [run for run in store.iter_runs("general") if run.stop == "answered"]
    assert len(finished) == 40 + len(mine) and all(run.question == run.answer for run in finished)


def test_exactly_one_caller_reopens_a_run(home, store, save):
    run_id = save(stop="needs_approval", steps=[ApprovalRequested(call_id="1", tool="book", arguments={})])

    def decide(_):
        try:
            RunStore(home).reopen(run_id, ApprovalDecided(call_id="1", approved=True, arguments={}))
        except AiguillageError:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(decide, range(8))) == 1
    assert store.get(run_id).stop is None


def test_cancelling_reaches_another_store(home, store, save):
    run_id = save(stop=None)
    assert not store.cancel_requested(run_id)
    RunStore(home).request_cancel(run_id)
    assert store.cancel_requested(run_id)
    with pytest.raises(AiguillageError, match="No saved run"):
        store.request_cancel("nothing")


def test_secrets_never_reach_the_disk_even_one_that_is_a_tag(home, store, save, monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", frozenset({"hunter22", "user"}))
    run_id = save("key hunter22 \udce9", "hunter22", steps=[Thought(text="hunter22")], model_seconds=1)
    store.rate(run_id, False, "hunter22")
    assert store.get(run_id).question == "key [secret] ?"
    assert not any(b"hunter22" in file.read_bytes() for file in home.iterdir())


def test_a_newer_format_is_refused_untouched(home, store):
    home.mkdir()
    with closing(sqlite3.connect(store.database.path)) as newer:
        newer.execute("PRAGMA user_version=2")
    before = store.database.path.read_bytes()
    with pytest.raises(StorageError, match=r"format 2.*Upgrade"):
        list(store.iter_runs("general"))
    assert [file.read_bytes() for file in home.iterdir()] == [before]


def test_a_store_of_format_1_opens(home, store, save):
    home.mkdir()
    with closing(sqlite3.connect(store.database.path)) as old:
        old.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    (run,) = store.iter_runs("general")
    assert (run.value, run.route.kind, store.rating(run.id)) == (1517, "direct", Rating(True))
    save(conversation=run.conversation)
    assert len(Conversations(store, "general").runs(run.conversation)) == 2
    assert run.asker is None and Conversations(store, "general").find(run.conversation)
    assert Conversations(store, "general", Asker(door="chat", person="ann")).latest() == []


def test_old_runs_are_deleted_with_the_titles_that_quote_them(home, store, save):
    def save_old(question, conversation, theme="general"):
        at, names = time.time() - 31 * 86_400, {"theme": theme, "conversation": conversation, "language": "en"}
        run_id = f"{theme} {conversation}"
        store.append(run_id, Asked(run_id=run_id, question=question, at=at, **names))
        store.append(run_id, Finished(stop="answered", answer="4", at=at))

    save_old("forgotten one", "ended")
    save_old("forgotten two", "going on")
    save_old("elsewhere", "ended", theme="other")
    recent, conversations = save("recent", conversation="going on"), Conversations(store, "general")
    assert conversations.delete_older_than(30) == 2
    assert [(one.title, one.runs) for one in conversations.latest()] == [("recent", 1)]
    assert [run.id for theme in ("general", "other") for run in store.iter_runs(theme)] == [recent, "other ended"]
    assert not any(b"forgotten" in file.read_bytes() for file in home.iterdir())


def test_a_damaged_file_is_named_and_kept(home, store, save):
    home.mkdir()
    store.database.path.write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="damaged"):
        save()
    assert store.database.path.read_bytes() == b"not a database" * 100


def test_a_full_disk_is_a_clear_error_and_loses_nothing(store, save):
    kept, running = save(), save(stop=None)
    store.database.rows("PRAGMA max_page_count=1")  # SQLite then fails exactly as on a full disk
    with pytest.raises(StorageError, match="free some space"):
        store.append(running, Finished(stop="answered", answer="x" * 100_000))
    assert store.get(kept).answer == "4"


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="needs permissions that apply")
def test_a_read_only_home_is_a_clear_error(home, save):
    home.mkdir(mode=0o500)
    with pytest.raises(StorageError, match="writable"):
        save()


def test_a_home_that_cannot_be_made_is_a_clear_error(home, save):
    home.write_text("a file")
    with pytest.raises(StorageError, match="AIGUILLAGE_HOME"):
        save()
