import pytest

from hardwon_graph.search import Entry, TermUse, Work
from hardwon_routing.features import Evidence, file_features, prompt_features
from hardwon_routing.files import Model, Network, likely_files, worth_naming
from hardwon_routing.relevance import Neighbour, close_neighbours, neighbours, rarities, votes
from hardwon_routing.words import Query


def neighbour(similarity, terms="token login", files=()):
    return Neighbour(Entry(0, dict.fromkeys(terms.split(), 1.0), files), similarity)


def evidence(similarity=0.4):
    """Each of the last sessions changed hub.py, and one of them had a prompt like this one."""
    sessions = [Work([number], dict.fromkeys(["hub.py", f"{number}.py"])) for number in range(6)]
    query, near = Query({"token": 1.0}, ()), [neighbour(similarity)]
    candidates = ["5.py", "hub.py"]
    return Evidence(
        query, 99, {}, {"token": 1}, near, 9, {}, {}, candidates, {}, sessions[:1], sessions
    )


def test_a_file_of_recent_work_is_named_only_for_a_prompt_that_resembles_that_work():
    assert likely_files(evidence()) == ["hub.py"]
    assert likely_files(evidence(similarity=0.03)) == []


def test_no_guess_is_made_for_a_session_that_is_under_way():
    assert likely_files(evidence()._replace(under_way=True)) == []


def test_a_callers_own_networks_choose_from_evidence_of_the_released_shape():
    found = Evidence(*evidence()[:10])._replace(candidates=["token.py"])
    sure, never = (Network(["nearest"], [0], [1], [], [bias]) for bias in (5, -5))

    assert prompt_features(found)["nearest"] == file_features(found)["token.py"]["nearest"] == 0.4
    assert likely_files(found, Model(sure, sure)) == ["token.py"]
    assert likely_files(found, Model(sure, never)) == []
    assert likely_files(found._replace(candidates=[]), Model(sure, sure)) == []


def test_a_doubtful_file_is_named_alone_but_not_behind_a_likely_one():
    assert worth_naming({"a": 0.2}) == ["a"]
    assert worth_naming({"a": 0.2, "b": 0.9}) == ["b"]
    assert worth_naming({"a": 0.7, "b": 0.9}) == ["b", "a"]
    assert worth_naming({"a": 0.05}) == []


def test_a_network_does_not_reach_beyond_what_it_was_fitted_on():
    network = Network(["x"], [0], [3], [[1.0, -1.0]], [2.0, 0.0])

    assert [network.chance({"x": x}) for x in (-1e9, 2, 1e9)] == pytest.approx(
        [0.5, 0.8808, 0.982], 1e-3
    )


def test_a_rare_shared_term_makes_a_nearer_neighbour_than_a_frequent_one():
    rarity = rarities(["token", "webhook"], {"token": TermUse(900, 900)}, 1000)
    entries = [Entry(1, {"token": 1.0}, []), Entry(2, {"webhook": 1.0}, [])]

    first, second = neighbours({"token": 1.0, "webhook": 1.0}, entries, rarity)

    assert first.entry.experience == 2
    assert 0 < second.similarity < first.similarity < 1


def test_a_longer_history_asks_more_of_a_close_neighbour():
    query, found = {"token": 1.0, "login": 1.0}, [neighbour(0.4)]

    assert close_neighbours(query, found, size=1) == found
    assert close_neighbours(query, found, size=1000) == []


def test_one_shared_word_is_not_close_unless_the_prompt_is_a_repeat():
    query = {"fix": 1.0, "bug": 1.0, "token": 1.0}

    assert not close_neighbours(query, [neighbour(0.6, "fix bug token login")], size=1)
    assert close_neighbours(query, [neighbour(1.0, "fix bug token")], size=1)


def test_nearer_neighbours_have_more_votes():
    found = [neighbour(0.4, files=["b", "c"]), neighbour(0.8, files=["a", "b"])]

    assert [*votes(found).items()] == [
        ("b", 1),
        ("a", pytest.approx(0.8)),
        ("c", pytest.approx(0.2)),
    ]
