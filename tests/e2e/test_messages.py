"""The bus, through the two tools and `hyperflow message`."""
import contextlib
import json
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mcp_client import Client
from support import BIN, ToolError

LETTER = """---
from: alpha
to: beta
timestamp: 2026-03-04T05:06:07Z
type: request
priority: high
---

## Subject
Which port?

## Content
I need the port.

## Action Required
Reply today.
"""


@pytest.fixture
def team(repo):
    repo.set_up({"a.txt": "teh\n"}, {"test": "true"})
    repo.call("start", item="x", request="Fix the typo in a.txt", flow="fast")
    return repo


def send(repo, sender, to, text="hello", **more):
    return repo.call("message_send", **{"from": sender, "to": to, "subject": "s", "text": text},
                     **more)["id"]


def texts(repo, agent, **more):
    return [each["text"] for each in repo.call("message_read", agent=agent, **more)["messages"]]


def test_direct_and_broadcast_arrive_once_and_in_order(team):
    first = send(team, "alpha", "beta", "one", priority="low")
    send(team, "alpha", "all", "two", priority="high")
    assert texts(team, "beta") == ["one", "two"]
    assert texts(team, "beta") == []
    assert texts(team, "beta", after=first) == ["two"]
    assert texts(team, "latecomer") == ["two"]
    assert texts(team, "alpha") == []


def test_reading_from_further_on_loses_nothing(team):
    first = send(team, "alpha", "beta", "one")
    send(team, "alpha", "beta", "two")
    assert texts(team, "beta", after=first) == ["two"]
    assert texts(team, "beta") == ["one", "two"]


def test_an_unknown_recipient_is_refused_with_the_known_ones(team):
    texts(team, "db-expert")
    with pytest.raises(ToolError, match="unknown recipient `bteo`.*alpha to omega, db-expert"):
        send(team, "alpha", "bteo")
    assert not (team.root / ".hyperflow/work/x/messages").exists()
    assert send(team, "alpha", "db-expert")


def test_unread_mail_shows_in_status_and_in_the_next_result(team):
    send(team, "alpha", "beta")
    assert team.call("status", item="x")["unread"] == {"beta": 1}
    assert team.call("dispatch", item="x", agent="beta")["unread"] == 1


def test_an_unanswered_request_holds_the_final_gate(team):
    team.write("a.txt", "the\n")
    asked = send(team, "alpha", "beta", type="request")
    send(team, "alpha", "beta", reply_to=asked)
    held = team.gate()
    assert held["verdict"] == "blocked" and f"message {asked} from alpha" in json.dumps(held)
    send(team, "beta", "alpha", reply_to=asked)
    assert team.gate()["verdict"] == "pass"


def test_a_waiting_reader_gets_the_message(team):
    reader = team.spawn(BIN / "hyperflow", "message", "read", "--agent", "beta", "--wait", "120",
                        stdout=subprocess.PIPE, text=True)
    time.sleep(0.3)
    assert reader.poll() is None
    send(team, "alpha", "beta", "wake up")
    assert "wake up" in reader.communicate(timeout=60)[0]


def test_long_mail_comes_in_pages_and_the_longest_is_in_its_file(team):
    for letter in "abc":
        send(team, "alpha", "beta", letter * 14_000)
    send(team, "alpha", "beta", "d" * 65_536)
    page = team.call("message_read", agent="beta")
    assert (len(page["messages"]), page["more"]) == (2, 2)
    assert texts(team, "beta") == ["c" * 14_000]
    [cut] = team.call("message_read", agent="beta")["messages"]
    assert "d" * 65_536 in team.read(cut["file"])
    with pytest.raises(ToolError, match="too_large"):
        send(team, "alpha", "beta", "d" * 65_537)


def test_a_message_whose_file_could_not_be_written_still_arrives_whole(team):
    team.write(".hyperflow/work/x/messages", "in the way")
    send(team, "alpha", "beta", "d" * 65_536)
    (team.root / ".hyperflow/work/x/messages").unlink()
    [cut] = team.call("message_read", agent="beta")["messages"]
    assert "d" * 65_536 in team.read(cut["file"])


def test_senders_at_once_lose_nothing_and_each_message_has_a_file(team):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: [send(team, name, "omega", f"{name} {n}") for n in range(5)],
                      ["alpha", "beta", "gamma", "delta"]))
    got = texts(team, "omega")
    assert len(got) == 20 == len(list((team.root / ".hyperflow/work/x/messages").iterdir()))
    assert [text for text in got if text.startswith("beta")] == [f"beta {n}" for n in range(5)]


@pytest.mark.parametrize("saved", [
    LETTER, "\ufeff" + LETTER.replace("\n", "\r\n"), "# A note\n\n" + LETTER,
    LETTER.replace("from: alpha", "From: Alpha").replace("## Subject", "## SUBJECT")])
def test_a_message_file_is_sent_and_a_reply_cites_its_timestamp(team, saved):
    team.write("../ask.md", saved)
    assert team.cli("message", "send", "--file", "../ask.md").returncode == 0
    [asked] = team.call("message_read", agent="beta")["messages"]
    assert (asked["from"], asked["subject"], asked["priority"]) == ("alpha", "Which port?", "high")
    assert asked["text"] == "I need the port.\n\n## Action Required\nReply today."

    team.write("../reply.md", "---\nfrom: beta\nto: alpha\ntype: response\n---\n## Subject\nPort\n"
               "## Content\n80\n## Context\nYour request of 2026-03-04T05:06:07Z\n")
    assert team.cli("message", "send", "x", "--file", "../reply.md").returncode == 0
    assert team.call("message_read", agent="alpha")["messages"][0]["reply_to"] == asked["id"]


def test_a_file_that_is_no_message_is_refused_with_the_cause(team):
    team.write("../bad.md", LETTER.replace("to: beta\n", ""))
    done = team.cli("message", "send", "--file", "../bad.md")
    assert done.returncode == 2 and "bad.md has no `to`" in done.stderr


def test_a_secret_is_refused_and_not_repeated(team):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    with pytest.raises(ToolError, match="holds a secret") as refusal:
        send(team, "alpha", "beta", f"use {token}")
    assert token not in refusal.value.message and texts(team, "beta") == []


def test_a_server_notices_a_database_that_was_replaced_or_upgraded(team):
    server, state = Client(team), team.root / ".git/hyperflow/state.db"
    assert [send(server, "alpha", "beta") for _ in range(2)] == [1, 2]
    state.rename(team.home / "aside.db")
    team.cli("trust")
    team.call("start", item="y", request="Fix the typo in a.txt", flow="fast")
    assert send(server, "alpha", "beta") == 1
    assert len(team.call("message_read", agent="beta")["messages"]) == 1
    with contextlib.closing(sqlite3.connect(state)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ToolError, match="newer Hyperflow"):
        send(server, "alpha", "beta")


def test_the_commands_explain_themselves_and_take_any_number_of_seconds(team):
    assert "message send" in team.cli("message").stdout
    assert "No unread" in team.cli("message", "read", "--agent", "beta", "--wait", "0.1").stdout
    assert "`wait` must be" in team.cli("message", "read", "--agent", "beta", "--wait", "x").stderr
