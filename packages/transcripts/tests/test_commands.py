import pytest

from hardwon_transcripts.commands import (
    categories,
    categorize,
    edited_paths,
    patch_paths,
    programs,
    touched_paths,
)

PATCH = "*** Begin Patch\n*** Update File: src/a.py\n@@\n-x\n+y\n*** Add File: b.py\n*** End Patch"

EXAMPLES = {
    "test": r"""
        pytest -q
        python3.12 -X dev -m pytest tests/test_a.py -k 'a and b'
        python -m unittest discover
        uv run --with hypothesis --frozen pytest
        uv --directory api run python -m pytest
        poetry run coverage run -m pytest
        hatch run test
        env CI=1 timeout -s KILL 60 nice -n 5 pytest 2>&1 | tail -20
        sudo -u app bash -lc 'cd /app && pytest'
        docker compose -f ci.yml exec -T web sh -c "npm test"
        docker run --rm -v "$PWD":/app python:3.12 pytest
        git ls-files 'test_*.py' | xargs -n 5 pytest
        tox -e py311
        $PYTHON -um pytest
        python -mpytest
        eval "pytest -q"
        node node_modules/jest/bin/jest.js
        npx turbo run lint test
        python manage.py test shop
        python3 check.py
        ./run_tests.sh
        bash scripts/test.sh
        bash tests/run.sh
        python test_server.py
        node src/server.spec.js
        npm test -- --watch=false
        npm run test:unit
        npm --prefix web t
        pnpm --filter @shop/api test
        pnpm exec vitest run
        yarn workspace api jest
        npx -y jest@29
        npx playwright test
        npx nx run-many -t test
        bun test
        deno test -A
        node --test
        cargo +nightly test --all
        cargo nextest run
        go test ./...
        make -j 4 test
        make -C api clean check
        just test
        ./gradlew :app:testDebugUnitTest
        mvn -q -pl core clean verify
        sbt test
        dotnet test
        bundle exec rspec spec/a_spec.rb
        bin/rails test
        ruby -Itest test/cart_test.rb
        vendor/bin/phpunit
        php artisan test
        mix test
        swift test
        xcodebuild -scheme App test
        flutter test
        ctest --output-on-failure
        bazel test //...
        zig build test
        stack test
        Rscript -e 'devtools::test()'
        .\gradlew.bat test
        .venv\Scripts\python.exe -m pytest
        cmd /c npm test
        $env:CI="1"; npm.cmd test
        ruff check . && pytest
        pytest && ruff format .
        pytest > results.txt; cat results.txt
        pytest | grep -v PASSED | tee results.txt
        pytest && rm -rf .pytest_cache /tmp/out.json build
        sed -i 's/-/+/' calc.py && pytest
    """,
    "build": """
        make
        make -j4 CC=clang
        cargo build --release
        cargo test --no-run
        go build ./...
        npm run build:dev
        npx tsc -p .
        gcc -O2 -o test test.c
        mvn install -DskipTests
        mvn test-compile
        ./gradlew build -x test
        docker compose -f compose.test.yml build
        python -m build
    """,
    "lint": """
        ruff check --fix .
        uv run mypy src
        npx tsc --noEmit
        pnpm check-types
        npm run format:check
        black --check .
        cargo clippy
        cargo check
        go vet ./...
        pre-commit run --all-files
    """,
    "format": """
        ruff format .
        npx prettier --write src
        cargo fmt
        make fmt
    """,
    "install": """
        pip install pytest
        python -m pip install -U pytest mypy
        uv pip install pytest
        uv add --dev pytest
        uv tool install ruff
        npm i -D jest
        yarn
        go get example.com/test
        sudo apt-get install -y make
    """,
    "edit": """
        sed -i.bak 's/a/b/' a.py
        perl -pi -e 's/a/b/' a.py
        echo x >> .gitignore
        printf x | sudo tee src/build/a.py
        python gen.py > schema.ts
        find . -name '*.py' -exec sed -i s/a/b/ {} +
        rg -l old | xargs sed -i s/old/new/
        git apply fix.diff
        git checkout -- a.py
        git stash pop
        patch -p1 < fix.diff
        mv a.py b.py
        rm a.py
        python -c "open('a.py', 'w').write('x')"
        Set-Content a.txt x
        pytest && sed -i s/a/b/ a.py
    """,
    "read": """
        cat pytest.ini
        sed -n '1,80p' tests/test_a.py
        nl -ba a.py | sed -n 1,20p
        test -f a.py && head -n 5 a.py
        Get-Content a.py
    """,
    "search": """
        rg -n 'pytest && rm x' src | head
        grep -rn foo . 2>/dev/null
        cd src && ls -la
        find . -name '*.py' | xargs grep -l foo
        git -C api grep foo
        Get-ChildItem -Recurse | Select-String foo
    """,
    "vcs": """
        git commit -m "make test; pytest"
        git log --oneline | grep fix | tail -3
        git apply --check fix.diff
        git diff > work.patch
        gh pr checks
    """,
    "web": """
        curl -s localhost:8000/test | jq .
    """,
    "run": """
        pytest --version
        pytest --collect-only -q
        npx jest --listTests
        go test -list .
        tsc --init
        make -n test
        make -v
        ctest -N
        go test -c ./cart
        tox --notest
        make clean
        npm run test:watch
        npm run dev
        npm run update
        echo pytest
        which pytest
        command -v pytest
        type pytest
        test -d build
        coverage report
        ps aux | grep pytest
        python app.py --mode test > out.json
        python analyze.py
        python generate_tests.py
        python build_index.py
        cargo run -- test
        docker compose -f compose.test.yml up
        cd /tmp && echo x > try.py
        rm -rf node_modules web/dist
        find . -name '*.pyc' -delete
    """,
}


@pytest.mark.parametrize(
    ("command", "category"),
    [(line.strip(), kind) for kind, text in EXAMPLES.items() for line in text.strip().split("\n")],
)
def test_a_command_is_named_for_its_main_purpose(command, category):
    assert categorize(command) == category


def test_writing_a_file_that_mentions_a_runner_is_no_test():
    assert categories("cat > run.sh <<'EOF'\npytest\nEOF") == ("edit",)


def test_writing_a_scratch_file_is_neither_an_edit_nor_a_read():
    assert categories("cat > /tmp/try.py <<EOF\nprint(1)\nEOF\npython /tmp/try.py") == ("run",)


def test_a_command_that_edits_and_tests_keeps_both_facts():
    command = "cat > calc.py <<EOF\nx = 1\nEOF\npytest | tail -3"
    assert categories(command) == ("edit", "test")
    assert edited_paths(command) == ("calc.py",)


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cat a.py 'b c.py' a.py", ("a.py", "b c.py")),
        ("head -n 20 a.py | tail -n 5", ("a.py",)),
        ("sed -n -e 1p -e 5p a.py", ("a.py",)),
        ("sed -i '' 's/a/b/' a.py", ("a.py",)),
        ("jq .name package.json", ("package.json",)),
        ("cd web && cd src && cat ../a.ts /etc/hosts", ("web/a.ts", "/etc/hosts")),
        ("(cd web && cat a.ts) && cat b.py", ("web/a.ts", "b.py")),
        ("cat *.py $FILE", ()),
        ("cp a.py b.py", ("b.py",)),
        ("rg foo src/a.py", ()),
        (f"apply_patch <<'EOF'\n{PATCH}\nEOF", ("src/a.py", "b.py")),
    ],
)
def test_the_files_that_a_command_touches(command, paths):
    assert touched_paths(command) == paths


def test_reading_a_file_does_not_edit_it():
    assert edited_paths("cat a.py > b.py") == ("b.py",)


def test_the_files_of_a_unified_diff():
    diff = "--- a/a.py\n+++ b/a.py\n@@\n-x\n+y\n--- /dev/null\n+++ b/new file.py\t2020\n"
    assert patch_paths(diff) == ("a.py", "new file.py")


def test_programs_leave_out_launchers_and_filters():
    command = "cd a && git pull && uv run .venv/bin/pytest | tail -5; echo done; git status"
    assert programs(command) == ("git", "pytest")


@pytest.mark.parametrize(
    ("command", "category", "paths"),
    [
        (r"cd C:\w\app\; pytest", "test", ()),
        (r'cd "C:\w\my app\"; pytest', "test", ()),
        (r"cd C:\; pytest", "test", ()),
        (r"cd ..\; npm run build", "build", ()),
        (r"cd src\; go test .\...", "test", ()),
        (r"Push-Location src\app\; go test ./...; Pop-Location", "test", ()),
        ("cd D:\\app\\\npytest", "test", ()),
        ("$out = go test ./... 2>&1", "test", ()),
        (r"$env:BIN = 'C:\x.exe'; Set-Location src; cat a.go", "read", ("src/a.go",)),
        (r"Remove-Item Env:\BIN -ErrorAction SilentlyContinue; node x.mjs", "run", ()),
        (r"cat C:\w\[id]\-x.txt", "read", (r"C:\w\[id]\-x.txt",)),
        (r"cat C:\\w\\a.txt my\ file.txt", "read", (r"C:\w\a.txt", "my file.txt")),
        (r'echo "C:\w \"a\" b"; pytest', "test", ()),
    ],
)
def test_windows_paths_and_powershell(command, category, paths):
    assert (categorize(command), touched_paths(command)) == (category, paths)
