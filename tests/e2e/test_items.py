"""An item from request to commit."""
import json
import shutil

import pytest

from engine import (SPEC, committed, do, lease, planned, project, record, report, review, runs,
                    say_yes, start, task)
from mcp_client import Client, declines
from support import ToolError, codes


def test_a_typo_takes_start_and_one_gate_check(repo):
    project(repo)
    started = repo.call("start", item="typo", request="Fix the typo in README.md")
    assert started["flow"] == "fast" and len(started["stages"]) == 2
    repo.write("README.md", "the\n")
    gate = repo.gate()
    assert (gate["verdict"], gate["stage"], runs(repo)) == ("pass", "done", 1)
    assert committed(repo) == [".hyperflow/work/typo/record.md", "README.md"]
    assert repo.git("branch", "--show-current").endswith("/typo")
    assert repo.git("status", "--porcelain") == ""
    assert len(json.dumps(started)) + len(json.dumps(gate)) < 2048


def test_many_checks_push_nothing_else_out_of_the_record(repo):
    checks = {f"p{n}-format": "true test:format" for n in range(14)}
    repo.set_up({"README.md": "teh\n"}, {**checks, "unit": "true test:unit"})
    repo.call("start", item="work", request="Fix the typo in README.md")
    repo.write("README.md", "the\n")
    assert repo.gate()["verdict"] == "pass"
    assert "No secret was found" in record(repo) and "And 3 more" in record(repo)
    assert record(repo).count("no test report") == 1 and "`unit` writes no" in record(repo)


def test_a_feature_goes_through_every_stage(repo):
    project(repo)
    started = start(repo, "standard")
    assert started["stages"] == ["spec", "scope", "implement", "test", "review", "done"]
    assert codes(repo.gate()) == ["document_missing"]
    spec = started["owes"][0]
    repo.write(spec["file"], spec["template"])
    assert codes(repo.gate()) == ["document_incomplete"]
    repo.write(spec["file"], SPEC)
    assert codes(repo.gate()) == ["approval_needed"]
    assert say_yes(repo) == ["spec"]
    assert repo.gate()["advanced"] == ["spec"]

    tasks = [task("a", "src/a.py"), task("b", "src/b.py"), task("c", "src/c.py", depends=["a"])]
    assert codes(repo.call("scope", tasks=tasks)) == ["untraced"]
    tasks[0]["covers"] = ["FR-1"]
    assert repo.call("scope", tasks=tasks)["waves"] == [["a", "b"], ["c"]]
    assert repo.call("dispatch")["leases"] == []
    assert say_yes(repo) == ["plan"]

    first, second = repo.call("dispatch")["leases"]
    assert codes(report(repo, first)) == ["no_changes"]
    repo.write("src/a.py", "A = 2\n")
    assert report(repo, first, learnings=["Numbers live in one module each."])["accepted"]
    third = lease(repo)
    assert "Numbers live in one module" in repo.call("brief", lease=third["lease"])["text"]
    repo.write("src/b.py", "B = 2\n")
    repo.write("src/c.py", "C = 2  # BUG\n")
    assert report(repo, second)["accepted"] and report(repo, third)["accepted"]
    assert runs(repo) == 0

    assert codes(repo.gate()) == ["check_failed"]
    repair = lease(repo)
    assert "src/c.py" in repo.call("brief", lease=repair["lease"])["text"]
    repo.write("src/c.py", "C = 2\n")
    assert report(repo, repair)["accepted"]
    assert codes(repo.gate()) == ["review_needed"]
    assert "+C = 2" in review(repo)
    assert repo.gate()["verdict"] == "pass"

    assert repo.git("log", "--reverse", "--format=%s", "main..").split("\n") == [
        "feat: Do a", "feat: Do b", "feat: Do c"]
    assert repo.git("status", "--porcelain") == ""
    assert "review by self" in record(repo) and "elicitation" in record(repo)
    assert repo.call("memory_search", query="numbers")["results"]


def test_commands_run_only_once_trusted(repo):
    project(repo)
    start(repo)
    repo.write("src/a.py", "A = 2\n")
    repo.write(".hyperflow/config.json", json.dumps({"checks": {"test": "touch ran"}}))
    assert codes(repo.gate()) == ["untrusted"]
    assert repo.call("approve")["decisions"][0]["outcome"] == "pending"
    assert Client(repo, person=declines).call("approve")["decisions"][0]["outcome"] == "declined"
    assert codes(repo.gate()) == ["untrusted"] and not (repo.root / "ran").exists()
    assert "touch ran" in repo.as_person("approve")
    assert repo.gate()["verdict"] == "pass"


def test_returning_to_a_config_that_was_once_trusted_needs_the_person(repo):
    project(repo, checks={})
    project(repo)
    start(repo)
    repo.write("src/a.py", "BUG\n")
    repo.git("checkout", "HEAD~", "--", ".hyperflow/config.json")
    assert codes(repo.gate()) == ["untrusted"]


def test_no_checks_blocks_but_trusted_empty_checks_pass_as_unverified(repo):
    start(repo)
    repo.write("notes.txt", "one\n")
    assert codes(repo.gate()) == ["no_checks"]
    repo.write(".hyperflow/config.json", '{"checks": {}}')
    assert say_yes(repo) == ["trust"]
    assert repo.gate()["verdict"] == "pass" and "unverified" in record(repo)
    assert ".hyperflow/config.json" in repo.git("ls-tree", "-r", "HEAD")


def test_editing_an_approved_plan_blocks_wherever_the_item_stands(repo):
    planned(project(repo))
    do(repo, "src/a.py", "A = 2\n")
    plan = repo.read(".hyperflow/tasks/work.md")
    repo.write(".hyperflow/tasks/work.md", "\ufeff" + plan.replace("\n", "\r\n"))
    assert codes(repo.gate()) == ["review_needed"]
    repo.write(".hyperflow/tasks/work.md", plan + "\nAlso rewrite everything.\n")
    assert codes(repo.gate()) == ["approval_needed"]
    assert "+Also rewrite everything." in repo.as_person("approve")
    assert codes(repo.gate()) == ["review_needed"]


def test_an_answer_counts_only_for_what_was_shown(repo):
    start(project(repo), "standard")
    repo.write(".hyperflow/work/work/spec.md", SPEC)

    def approves_while_it_changes(_form):
        repo.write(".hyperflow/work/work/spec.md", repo.read(".hyperflow/work/work/spec.md") + "x")
        return {"action": "accept", "content": {"approve": True}}

    client = Client(repo, revision="2025-11-25", person=approves_while_it_changes)
    assert client.call("approve")["decisions"][0]["outcome"] == "pending"
    assert codes(repo.gate()) == ["approval_needed"]


def test_policy_approves_plans_but_not_irreversible_work(repo):
    project(repo, approvals="auto")
    start(repo, "standard", start_at="scope", assessment={"risk": "irreversible"})
    repo.call("scope", tasks=[task("a", "src/a.py")])
    assert repo.call("dispatch")["leases"] == []
    assert say_yes(repo) == ["irreversible"]
    assert lease(repo)["task"] == "a"


def test_edits_from_before_stay_uncommitted_unless_adopted(repo):
    project(repo)
    repo.write("src/a.py", "A = 2\n")
    repo.write("src/b.py", "B = 2\n")
    repo.git("add", "src/b.py")
    assert start(repo, adopt=["src/a.py"])["preexisting"] == ["src/b.py"]
    assert "src/b.py" in repo.gate()["next"]
    assert committed(repo) == [".hyperflow/work/work/record.md", "src/a.py"]
    assert repo.git("status", "--porcelain") == "M  src/b.py"


def test_a_refused_commit_leaves_the_item_open(repo):
    start(project(repo))
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho not today; exit 1\n")
    hook.chmod(0o755)
    repo.write("src/a.py", "A = 2\n")
    gate = repo.gate()
    assert codes(gate) == ["commit_failed"] and "not today" in gate["blockers"][0]["message"]
    hook.unlink()
    assert repo.gate()["verdict"] == "pass" and runs(repo) == 1
    assert repo.git("status", "--porcelain") == ""


def test_what_a_commit_hook_rewrites_is_checked_again(repo):
    start(project(repo))
    hook = repo.root / ".git/hooks/pre-commit"
    hook.write_text("#!/bin/sh\necho BUG > src/a.py\n")
    hook.chmod(0o755)
    repo.write("src/a.py", "A = 2\n")
    assert codes(repo.gate()) == ["check_failed"]


def test_with_commits_off_the_work_is_only_staged(repo):
    start(project(repo, git={"commit": False}))
    repo.write("src/a.py", "A = 2\n")
    assert repo.gate()["verdict"] == "pass"
    assert repo.git("branch", "--show-current") == "main"
    assert "M  src/a.py" in repo.git("status", "--porcelain")


def test_another_branch_blocks_until_the_item_is_carried_over(repo):
    start(project(repo))
    repo.git("checkout", "-q", "-b", "other")
    repo.write("src/a.py", "A = 2\n")
    assert codes(repo.gate()) == ["wrong_branch"]
    repo.call("move", to="resume", reason="I branched")
    assert repo.gate()["verdict"] == "pass"


def test_state_is_shared_by_worktrees_and_subfolders(repo):
    project(repo)
    other = repo.folder / "other"
    repo.git("worktree", "add", "-q", "-b", "side", other)
    repo.call("start", cwd=other / "src", item="side", request="Raise A", flow="fast")
    (other / "src/a.py").write_text("A = 2\n")
    assert repo.gate(item="side")["verdict"] == "pass"
    assert repo.call("status")["items"][0]["stage"] == "done"
    assert repo.read("src/a.py") == "A = 1\n"


def test_a_fresh_clone_picks_an_item_up_from_its_documents(repo):
    planned(project(repo))
    repo.commit()
    shutil.rmtree(repo.root / ".git/hyperflow")
    start(repo, "standard", start_at="scope")
    assert say_yes(repo) == ["trust", "plan"]
    assert lease(repo)["task"] == "a"


@pytest.mark.parametrize("arguments, code", [
    ({"item": "Not A Name"}, "invalid_argument"), ({"request": " "}, "invalid_argument"),
    ({"flow": "quick"}, "invalid_argument"), ({"passed": True}, "invalid_argument"),
    ({"workflow": "nope"}, "invalid_argument"), ({"adopt": ["../x"]}, "invalid_argument"),
    ({"start_at": "review"}, "invalid_argument"), ({"request": "x" * 70_000}, "too_large")])
def test_bad_input_changes_nothing(repo, arguments, code):
    with pytest.raises(ToolError) as refusal:
        repo.call("start", **{"item": "work", "request": "Add a page", **arguments})
    assert refusal.value.code == code
    assert not (repo.root / ".git/hyperflow/state.db").exists()
    assert not (repo.root / ".hyperflow").exists()


def test_a_broken_config_is_named_with_its_position(repo):
    repo.write(".hyperflow/config.json", '{\n  "checks": {"test": }\n}')
    with pytest.raises(ToolError, match=r"bad_config: .*config.json .*line 2, column 22"):
        start(repo)
    with pytest.raises(ToolError, match="no_repository"):
        repo.call("status", cwd=repo.home)
