import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hardwon_cli.live.recall import retrieval
from hardwon_graph import search

EXPIRY = "Fix the expiry check for login tokens"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]


def busy_history(memory, tasks):
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(300)]
    for number in range(tasks):
        memory.learn(f"Fix the check of {' '.join(chance.sample(words, 5))}", f"f{number % 40}.py")


def test_a_project_without_experience_gets_nothing_even_for_a_named_file(memory):
    memory.create("src/auth.py")
    memory.list_files()

    assert memory.ask("Fix the expiry check in src/auth.py") == ((), ())


def test_the_oldest_experience_is_found_behind_all_later_ones(memory, monkeypatch):
    monkeypatch.setattr(search, "_MAX_POSTINGS", 200)
    oldest = memory.learn(EXPIRY, "src/auth.py")
    busy_history(memory, 1000)

    found = memory.ask("The expiry of login tokens is not checked")

    assert found.similar[0].experience == oldest
    assert found.files[0] == "src/auth.py"


@pytest.mark.parametrize("ending", ["", " (ticket 4711)", " in staging"])
def test_a_prompt_keeps_matching_however_often_it_is_repeated(memory, monkeypatch, ending):
    monkeypatch.setattr(search, "_MAX_POSTINGS", 200)
    memory.learn("Deploy the staging cluster, as in the ticket", "deploy.sh")
    latest = max(memory.learn(EXPIRY, "src/auth.py") for _ in range(500))

    found = memory.ask(EXPIRY + ending)

    assert found.files == ("src/auth.py",)
    newest_first = range(latest, latest - retrieval.NEIGHBOURS, -1)
    assert [match.experience for match in found.similar][:30] == [*newest_first][:30]
    assert found.similar[0].similarity > 0.5


def test_a_file_that_is_gone_is_not_named_but_its_task_still_counts(memory):
    experience = memory.learn(EXPIRY, "src/auth.py", "src/tokens.py")
    (memory.folder / "src/auth.py").unlink()
    (memory.folder / "src/auth.py").mkdir()

    assert memory.ask(EXPIRY) == (((experience, 1.0),), ("src/tokens.py",))


def test_a_task_that_changed_nothing_is_still_similar(memory):
    experience = memory.learn("Explain how the webhook signature is verified")

    found = memory.ask("How is the signature of a webhook verified here?")

    assert ([match.experience for match in found.similar], found.files) == ([experience], ())


@pytest.mark.parametrize(("changed", "named"), [(5, 5), (30, 1)])
def test_a_repeated_task_names_all_its_files_unless_it_was_a_sweep(memory, changed, named):
    memory.learn(EXPIRY, *(f"src/part{number}.py" for number in range(changed)))

    assert len(memory.ask(EXPIRY).files) == named


@pytest.mark.parametrize(
    "mention",
    [
        "web/shop/Basket.tsx",
        "`shop/basket.tsx`",
        "@web/shop/Basket.tsx:12",
        "./web/shop/Basket.tsx.",
        "~/code/app/web/shop/Basket.tsx",
        r"C:\code\app\web\shop\Basket.tsx",
        "请看shop/Basket.tsx的内容",
    ],
)
def test_a_file_that_the_prompt_names_comes_first(memory, mention):
    memory.create("web/shop/Basket.tsx", "web/admin/Basket.tsx", "Basket.tsx")
    memory.list_files()
    memory.learn(EXPIRY, "src/auth.py")

    found = memory.ask(f"Shoppers say that nothing is totalled when they pay, see {mention}")

    assert found.files[0] == "web/shop/Basket.tsx"


def test_a_file_is_found_by_the_words_in_its_name_before_any_task_has_changed_it(memory):
    memory.create("src/net/rateLimiter.ts", "src/net/socket.ts", "src/ui/button.ts")
    memory.list_files()
    memory.learn(EXPIRY, "src/auth.ts")

    assert memory.ask("Rate limiter lets bursts through").files == ("src/net/rateLimiter.ts",)


def test_a_name_that_many_files_bear_or_half_a_name_points_to_no_file(memory):
    memory.create("src/rate_limiter.py", *(f"{app}/cargo_ship.py" for app in "abc"))
    memory.list_files()
    memory.learn(EXPIRY, "src/auth.ts")

    assert memory.ask("What is the interest rate on my mortgage").files == ()
    assert memory.ask("Write a poem about a cargo ship at dawn").files == ()


def test_learning_an_experience_again_replaces_it(memory):
    experience = memory.learn(EXPIRY, "src/wrong.py")
    memory.create("src/auth.py")

    retrieval.remember(memory.db, experience, EXPIRY, ["src/auth.py"])

    assert memory.ask(EXPIRY) == (((experience, 1.0),), ("src/auth.py",))


def test_a_search_needs_only_one_word(memory):
    webhook = memory.learn("Verify the webhook signature before parsing the body")
    memory.learn(EXPIRY)

    assert [match.experience for match in retrieval.similar(memory.db, "webhooks", 5)] == [webhook]
    assert retrieval.similar(memory.db, "the of and", 5) == ()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.text(st.characters(), max_size=60) | st.text("ab _-./\"'*%\\:", max_size=30))
def test_any_text_can_be_learned_and_asked(memory, text):
    memory.learn(text, "src/auth.py")

    found = memory.ask(text)

    assert all(0 < match.similarity <= 1 for match in found.similar)
    assert set(found.files) <= {"src/auth.py"}
