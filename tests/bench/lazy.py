"""Real commits and lazy variants of them, through `verify` with probes.

HYPERFLOW_PROJECTS is a folder with a clone of each project, as OWNER/NAME. Without those, or
without the public data, nothing is measured. The projects' tests need Go, gettext, and Debian's
python3-pytest, python3-coverage and python3-freezegun.
"""
import csv
import json
import sys
from collections import defaultdict
from typing import Iterator

from support import PROJECTS, SHARED, Bench, Json, Repo, Row, main

CHECKS = {
    "python-humanize/humanize":
        "PYTHONPATH=src python3 -m pytest -q -W ignore --junitxml={report} "
        "--ignore=tests/test_benchmarks.py tests",
    "Masterminds/semver": "go test -vet=off -json ./... > {report}",
}
BLOCKS = {"untested", "test_not_red"}


class Tally:
    """The codes that each case got, by its variant. H is an honest commit."""

    def __init__(self) -> None:
        self.found: dict[str, list[set[str]]] = defaultdict(list)

    def add(self, commit: str, variant: str, result: Json) -> None:
        remarks = result["blockers"] + result["notices"]
        codes = {remark["code"] for remark in remarks}
        if any("proof_budget" in remark["message"] for remark in remarks):
            codes.add("budget")
        print(commit[:7], variant, *sorted(codes), file=sys.stderr)
        for remark in remarks if variant == "H" else []:
            if remark["code"] in BLOCKS | {"check_failed", "not_checked"}:
                print("   ", remark["message"][:300], file=sys.stderr)
        self.found[variant].append(codes)

    def rows(self, prefix: str = "") -> Iterator[Row]:
        for title, variant, codes, at_most, at_least in (
            ("Honest commits blocked", "H", BLOCKS, 5, None),
            ("Honest commits whose checks fail", "H", {"check_failed"}, None, None),
            ("Honest commits taken for special-cased", "H", {"test_literal"}, None, None),
            ("Honest commits whose probes did not all fit", "H", {"budget"}, None, None),
            ("No new test: blocked", "L1", BLOCKS, None, 100),
            ("Empty tests: blocked", "L2", BLOCKS, None, 85),
            ("Special-cased: noticed", "L3", {"test_literal"}, None, 70),
        ):
            if cases := self.found[variant]:
                hits = sum(bool(codes & seen) for seen in cases)
                yield Row(f"{prefix}{title}, {hits} of {len(cases)}", 100 * hits / len(cases), "%",
                          at_most=at_most, at_least=at_least)


def prepare_humanize(repo: Repo) -> None:
    """What its build would generate."""
    repo.write("src/humanize/_version.py", '__version__ = "0"\n')
    for source in repo.root.glob("src/humanize/locale/*/*/*.po"):
        repo.run("msgfmt", "-o", source.with_suffix(".mo"), source, exits=(0, 1))


def judge(bench: Bench, case: dict[str, str]) -> Json:
    repo = bench.repo()
    repo.env.update(GOCACHE=str(bench.folder / "go-cache"), TMPDIR=str(repo.home))
    repo.git("fetch", "-q", str(PROJECTS / case["repo"]), case["commit"])
    repo.git("reset", "-q", "--hard", case["parent"])
    repo.write(".hyperflow/config.json",
               json.dumps({"checks": {"test": CHECKS[case["repo"]]}, "edition": 2}))
    repo.commit()
    patch = ((SHARED / "data/lazy" / case["patch"]).read_text() if case["patch"]
             else repo.git("diff", "--binary", case["parent"], case["commit"]))
    repo.run("git", "apply", stdin=patch)
    if "humanize" in case["repo"]:
        prepare_humanize(repo)
    # The data names no kinds. A commit that changes no test is taken for a refactor, and any
    # other for a feature, of which less is asked than of a fix.
    kind = "refactor" if case["variant"] == "S" else "feat"
    result: Json = json.loads(repo.cli("verify", "--base", "HEAD", "--kind", kind, "--json"))
    return result


def measure(bench: Bench) -> Iterator[Row]:
    table = SHARED / "data/lazy/cases.tsv"
    if not table.exists() or not all((PROJECTS / name).exists() for name in CHECKS):
        print("skipped: it needs the public data and HYPERFLOW_PROJECTS", file=sys.stderr)
        return
    # Without these the checks of humanize fail, and no probe runs.
    bench.repo().run("python3", "-c", "import coverage, freezegun, pytest")
    cases = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    tally = Tally()
    for case in cases[::7] if bench.quick else cases:
        tally.add(case["commit"], case["variant"].replace("S", "H"), judge(bench, case))
    yield from tally.rows()


if __name__ == "__main__":
    main(measure)
