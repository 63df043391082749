"""`scaffold`: the checks that it detects, and the analysis that it keeps."""
import json
import shutil

import pytest

PARTS = ["profile", "architecture", "conventions", "dependencies", "testing", "git-workflow"]


def package(**scripts):
    return json.dumps({"scripts": scripts})


def detected(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.call("scaffold")
    return json.loads(repo.read(".hyperflow/config.json"))["checks"]


JEST = "--ci --json --outputFile={report}"
VITEST = "--reporter=default --reporter=junit --outputFile.junit={report}"
MOCHA = "--reporter=xunit --reporter-option=output={report}"


def runs_of(checks):
    return {name: check["run"] for name, check in checks.items()}


@pytest.mark.parametrize("scripts, runs", [
    ({"test": "vitest"}, {"test": f"npm test -- --run {VITEST}"}),
    ({"test": "vitest --run"}, {"test": f"npm test -- {VITEST}"}),
    ({"test": "vitest watch"}, {"test": f"npx --no-install vitest --run {VITEST}"}),
    ({"test": "CI=1 jest --watchAll"}, {"test": f"CI=1 npx --no-install jest {JEST}"}),
    ({"test": "jest -w 2"}, {"test": f"npm test -- {JEST}"}),
    ({"test": "nodemon -x mocha", "build": "tsc -w; echo done"}, {}),
    ({"test": "node gen.js && nyc mocha -R dot"}, {"test": f"npm test -- {MOCHA}"}),
    ({"test": "vitest run && echo ok"},
     {"test": f"npx --no-install vitest run {VITEST} && echo ok"}),
    ({"test": "jest || true"}, {"test": "npm test"}),
    ({"pretest": "npm run lint", "test": "mocha", "lint": "xo"},
     {"lint": "npm run lint", "test": f"npx --no-install mocha {MOCHA}"}),
    ({"test": "run-s lint a b", "lint": "xo", "a": "jest", "b": "mocha"},
     {"lint": "npm run lint", "test": f"npm run a -- {JEST} && npm run b -- {MOCHA}.2"}),
    ({"test": "npm run lint && cd a && mocha", "lint": "xo"}, {"test": f"npm test -- {MOCHA}"}),
    ({"build": "npm run typecheck && vite build", "typecheck": "tsc"}, {"build": "npm run build"}),
    ({"test": "npm test"}, {"test": "npm test"}),
    ({"format": "prettier --write src"}, {"format": "npx --no-install prettier --check src"}),
])
def test_a_script_ends_reports_and_runs_once(repo, scripts, runs):
    repo.write("package.json", package(**scripts))
    assert {each["name"]: each["run"] for each in repo.call("scaffold")["checks"]} == runs


@pytest.mark.parametrize("files, runs", [
    ({"package.json": package(test="jest", lint="eslint .", build="tsc"), "yarn.lock": ""},
     {"test": f"yarn test {JEST}", "lint": "yarn run lint", "build": "yarn run build"}),
    ({"package.json": "\ufeff" + package(test="vitest"), "pnpm-lock.yaml": "", "tsconfig.json": ""},
     {"test": f"pnpm test --run {VITEST}", "typecheck": "pnpm exec tsc --noEmit"}),
    ({"package.json": "{}", "tsconfig.json": '// a\n{"files": [], "references": [{"path": "a"},]}'},
     {"typecheck": "npx --no-install tsc -b"}),
    ({"package.json": "{}",
      "tsconfig.json": '{"compilerOptions": {"outDir": "out"},\n"references": [{"path": "a"}]}'},
     {"typecheck": "npx --no-install tsc -b"}),
    # Building these two would leave JavaScript beside each source file.
    ({"package.json": "{}", "tsconfig.json": '{"files": [], "include": ["src"]}'},
     {"typecheck": "npx --no-install tsc --noEmit"}),
    ({"package.json": "{}", "tsconfig.json": '{"references": [{"path": "a"}]}'},
     {"typecheck": "npx --no-install tsc --noEmit"}),
    ({"package.json": package(test="bun test"), "bun.lock": ""},
     {"test": "bun run test --reporter=junit --reporter-outfile={report}"}),
    ({"deno.json": '{"tasks": {"test": "deno test --watch -R"}, "fmt": {}}'},
     {"test": "deno test -R --junit-path={report}", "format": "deno fmt --check"}),
    ({"pyproject.toml": "[tool.ruff]\r\n[tool.pytest.ini_options]\r\n", "uv.lock": ""},
     {"lint": "uv run python -m ruff check .",
      "test": "uv run python -m pytest --junitxml={report}"}),
    ({"tests/test_a.py": "class A(unittest.TestCase): pass\n", "venv/bin/python": ""},
     {"test": "venv/bin/python -u -m unittest discover -v -s tests/ > {report} 2>&1"}),
    ({"manage.py": "", "shop/tests.py": "def test_a(self): pass\n"},
     {"test": "python3 -u manage.py test --noinput -v 2 > {report} 2>&1"}),
    ({"Cargo.toml": "[workspace]\n", "rustfmt.toml": ""},
     {"test": "cargo test --workspace", "format": "cargo fmt --all --check"}),
    ({"Cargo.toml": "", "src/lib.rs": "#[test]\n"},
     {"test": "cargo test --no-fail-fast > {report} 2>&1"}),
    ({"go.mod": "module a\n", "a_test.go": ""},
     {"lint": "go vet ./...", "test": "go test -json -coverprofile={coverage} ./... > {report}"}),
    ({"Makefile": "lint := x\nall: a\ncheck: all\n", "tests/test_a.py": ""},
     {"test": "make check"}),
    ({"pom.xml": "", "mvnw": ""}, {"test": "sh mvnw -B test"}),
    ({"settings.gradle.kts": "", "gradlew": ""}, {"test": "sh gradlew --no-daemon cleanTest test"}),
    ({"My App.sln": "", "A.Tests/A.Tests.csproj": "Microsoft.NET.Test.Sdk"},
     {"test": "dotnet test 'My App.sln' --logger trx --results-directory {report}"}),
    ({"Gemfile": "", "spec/a_spec.rb": ""},
     {"test": "bundle exec rspec --format progress --format json --out {report}"}),
    ({"composer.json": '{"require-dev": {"phpunit/phpunit": "9"}}', "phpunit.xml.dist": ""},
     {"test": "vendor/bin/phpunit --log-junit {report}"}),
    ({"package.json": package(test="uvu"), "Cargo.toml": ""},
     {"test": "npm test", "test-cargo": "cargo test"}),
])
def test_detects(repo, files, runs):
    assert runs_of(detected(repo, files)) == runs


def test_a_package_in_a_subfolder_keeps_to_it(repo):
    checks = detected(repo, {"api/pom.xml": "", "api/core/pom.xml": "", "examples/a/go.mod": "",
                             "api/core/src/test/java/ATest.java": ""})
    assert checks == {"api-test": {
        "run": "mvn -B test", "cwd": "api", "paths": ["*", "api/", "!*.md"],
        "outputs": ["api/core/target/", "api/target/"],
        "reports": ["api/**/target/surefire-reports/TEST-*.xml"]}}


def test_a_folder_of_source_is_never_an_output(repo):
    checks = detected(repo, {"package.json": package(build="tsc"), "dist/kept.js": ""})
    assert "outputs" not in checks["build"]


NODE_TEST = "require('node:test')('adds', () => {})\n"


@pytest.mark.parametrize("program, files", [
    ("pytest", {"tests/test_a.py": "def test_adds():\n    assert 1 + 1 == 2\n"}),
    ("npm", {"package.json": package(test="node --test"), "test/a.js": NODE_TEST}),
    ("npm", {"package.json": package(test="node --test a.js"), "a.js": NODE_TEST}),
    ("ctest", {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.21)\nproject(a NONE)\n"
                                 "enable_testing()\nadd_test(NAME adds COMMAND true)\n"}),
])
def test_the_detected_command_runs_and_reports_its_test(repo, program, files):
    if not shutil.which(program, path=repo.env["PATH"]):
        pytest.skip(f"no {program}")
    report = repo.folder / "a report"
    run = detected(repo, files)["test"]["run"].replace("{report}", f"'{report}'")
    done = repo.run("sh", "-c", run)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "adds" in report.read_text()


@pytest.mark.parametrize("files", [
    {"notes.txt": ""},
    {"package.json": package(test='echo "Error: no test specified" && exit 1')},
    {"package.json": "{broken", "pyproject.toml": "[[[", "Makefile": "deploy:\n"},
])
def test_where_nothing_is_detected_no_checks_key_is_written(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    result = repo.call("scaffold")
    assert result["checks"] == [] and "No checks" in result["next"]
    assert not (repo.root / ".hyperflow/config.json").exists()


@pytest.mark.parametrize("saved", [b"", b"{}", b'\xef\xbb\xbf{\r\n\t"viewer":  {"a": 1}\r\n}\r\n'])
def test_an_existing_config_keeps_its_bytes(repo, saved):
    repo.write(".hyperflow/config.json", saved)
    repo.write("Makefile", "test:\n")
    assert repo.call("scaffold")["checks"] == [{"name": "test", "run": "make test"}]
    now = (repo.root / ".hyperflow/config.json").read_bytes()
    head, _, tail = saved.partition(b"{")
    assert now.startswith(head) and now.endswith(tail)


def test_the_persons_checks_stand(repo):
    assert detected(repo, {".hyperflow/config.json": '{"checks": {}}', "Makefile": "test:\n"}) == {}


def test_the_analysis_changes_only_with_its_inputs_and_keeps_notes(repo):
    repo.write("pyproject.toml", '[project]\ndependencies = ["flask>=3"]\n[tool.ruff]\n')
    repo.write("shop/api/order_list.py", "def f():\n    pass\n")
    repo.write("tests/test_orders.py", "")
    repo.write(".hyperflow/testing.md", "# Mine\n")
    repo.commit("feat: start")
    written = repo.call("scaffold")["files"]
    assert written[1:] == [f".hyperflow/{part}.md" for part in PARTS if part != "testing"]
    for part, fact in {"profile": "Frameworks: flask", "architecture": "shop/: api/",
                       "conventions": "indented with 4 spaces, named in snake_case",
                       "dependencies": "flask>=3", "git-workflow": "conventional"}.items():
        assert fact in repo.read(f".hyperflow/{part}.md")

    repo.write("shop/api/order_item.py", "def g():\n    pass\n")
    repo.commit("feat: more")
    assert repo.call("scaffold")["files"] == []

    notes = ".hyperflow/dependencies.md"
    repo.write(notes, repo.read(notes) + "Never add an ORM.\n")
    repo.edit("pyproject.toml", '"flask>=3"', '"flask>=3", "httpx @ https://me:pw@host/x"')
    assert repo.call("scaffold")["files"] == [notes]
    assert "httpx\n" in repo.read(notes) and repo.read(notes).endswith("Never add an ORM.\n")
    assert repo.read(".hyperflow/testing.md") == "# Mine\n"
