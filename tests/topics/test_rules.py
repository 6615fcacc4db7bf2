"""Each rule is called from Python, and checked against a plain reference."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import nnls

from tests.feeds import NEW, OTHER, STANDING, Feed, started
from tracker.config.model import ModelConfig
from tracker.linalg.network import decay, evaluate, network_type, rough_log
from tracker.linalg.sparse import TERM, mark, unmark
from tracker.topics.alarms.bursts import burst_surprise
from tracker.topics.model.meanings import MEANING
from tracker.topics.model.norms import BINS, NORMS, quantile
from tracker.topics.model.profile import PROFILE, cohesion, count_text, pool, terms_of
from tracker.topics.model.topics import DETAILS, LIVE, RETIRED, STANDINGS
from tracker.topics.model.window import NEIGHBOURS, text_at, vector_of
from tracker.topics.rules.emerging import CLUSTER_TEXTS, find_cluster
from tracker.topics.rules.evidence import KIN_EVIDENCE
from tracker.topics.rules.fitting import FIT, fit_mixture
from tracker.topics.rules.kinship import Group, kinship, mingling
from tracker.topics.rules.matching import CANDIDATE, CLUSTER, best_candidate
from tracker.topics.rules.neighbours import find_texts, find_topics
from tracker.topics.rules.pruning import is_silent, weakest
from tracker.topics.rules.splitting import find_part
from tracker.topics.rules.thresholds import emergence_threshold, separation_threshold
from tracker.topics.rules.tuning import NETWORK_SHAPES, NETWORKS_FILE, Fitted, Tuning, shipped
from tracker.topics.steps.membership import sum_texts

WORDS = 4000
NO_MEANING = np.zeros(1, MEANING)[0]


def model_of(feed):
    return feed.tracker.streams["default"].engine.model


def dense(terms):
    return np.bincount(terms["index"], terms["weight"], WORDS)


def text_vector(model, position):
    return vector_of(model.window, text_at(model.window, position))


def unit_rows(model, slots):
    rows = np.array([dense(terms_of(model.topics.profiles[slot])) for slot in slots])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def profile_of(model, positions):
    profile = np.zeros(1, PROFILE)[0]
    sum_texts(model, np.array(positions), profile)
    return profile


@pytest.fixture(scope="module")
def unfounded():
    """Two new subjects, by turns, whose texts stay in the emerging set."""
    feed = Feed(fitted=Fitted(Tuning(found=9), shipped().networks), starting_set=5)
    feed.send(*(feed.about(words, 6, 2) for _ in range(12) for words in (NEW, OTHER)))
    return model_of(feed)


def test_a_network_equals_its_matrices():
    random, network = np.random.default_rng(0), np.zeros(1, network_type(7, 8, 4))
    network.view(np.float32)[:] = random.normal(size=network.itemsize // 4)
    each, inputs = network[0], random.normal(size=7).astype(np.float32)
    hidden = np.maximum(np.maximum(inputs @ each.first + each.first_bias, 0) @ each.second + each.second_bias, 0)
    assert evaluate(each, inputs) == pytest.approx(hidden @ each.last + inputs @ each.direct + each.bias, rel=1e-4)


def test_the_rough_logarithm_keeps_its_promise():
    values = np.geomspace(1e-4, 1e6, 200)
    assert np.abs([rough_log(value) for value in values] - np.log(values)).max() < 0.06


def test_the_quick_decay_keeps_its_promise():
    values = np.linspace(0, 6.9, 200)
    np.testing.assert_allclose([decay(value) for value in values], np.exp(-values), rtol=1e-3)
    assert 1e-20 < decay(1e9) < 1e-12


def test_the_shipped_networks_were_fitted_on_all_the_evidence():
    assert all(f'"{path}"' in NETWORKS_FILE.read_text() for each in NETWORK_SHAPES.values() for path in each[0])


def test_a_profile_is_the_sum_of_its_texts_and_lets_them_go_again():
    random, places = np.random.default_rng(0), np.zeros(WORDS, np.uint16)
    texts, (whole, part) = np.zeros((6, 5), TERM), np.zeros(2, PROFILE)
    for position, terms in enumerate(texts, 1):
        terms["index"], terms["weight"] = random.choice(12, 5, replace=False), 5**-0.5
        count_text(whole, terms, NO_MEANING, position, 0.0, 1, places)
        if position > 4:
            count_text(part, terms, NO_MEANING, position, 0.0, 1, places)
    vectors = np.array(list(map(dense, texts)))
    assert cohesion(whole) == pytest.approx((vectors @ vectors.T)[np.triu_indices(6, 1)].mean())
    pool(whole, part, -1, places)
    np.testing.assert_allclose(dense(terms_of(whole)), vectors[:4].sum(axis=0), atol=1e-5)
    assert whole.arrivals[: whole.arrived].tolist() == [4, 3, 2, 1]
    assert not places.any()


def test_the_nearest_texts_are_found(unfounded):
    terms, near, places = text_vector(unfounded, 24), np.zeros(NEIGHBOURS, TERM), unfounded.vocabulary.places
    mark(places, terms)
    count = find_texts(unfounded.window, terms, NO_MEANING, places, 25, near, np.zeros(0))
    unmark(places, terms)
    cosines = np.array([dense(text_vector(unfounded, position)) @ dense(terms) for position in range(1, 25)])
    assert (25 + near["index"][:count]).tolist() == (1 + np.argsort(-cosines)[:NEIGHBOURS]).tolist()


def test_a_texts_cluster_is_that_of_average_linkage(unfounded):
    members = np.zeros(CLUSTER_TEXTS, np.int64)
    size, spread = find_cluster(unfounded.window, unfounded.vocabulary.places, 24, 3, 0.8, members)
    vectors = np.array([dense(text_vector(unfounded, position)) for position in range(1, 25)])
    clusters = fcluster(linkage(vectors, "average", "cosine"), 2, "maxclust")
    assert size >= 3
    assert set(clusters[members[:size] - 1]) == {clusters[-1]}
    own = vectors[members[:size] - 1]
    assert spread == pytest.approx(1 - (own @ own.T)[np.triu_indices(size, 1)].mean(), abs=1e-5)
    assert find_cluster(unfounded.window, unfounded.vocabulary.places, 24, 3, 0.01, members)[0] == 0


def test_nmf_parts_two_stories(unfounded):
    positions, part = [*range(1, 25, 2), 20, 22, 24], np.zeros(32, np.int64)
    count = find_part(unfounded.window, profile_of(unfounded, positions), unfounded.vocabulary.places, part)
    assert part[:count].tolist() == [24, 22, 20]


def test_halves_of_one_story_are_closer_kin_than_two_stories():
    model = model_of(started())
    own, other = (model.topics.profiles[slot] for slot in (0, 1))
    part, network = Group(profile_of(model, own.arrivals[:6]), -1), shipped().networks[0]
    same, different = (
        kinship(model, network, part, Group(model.topics.profiles[slot], slot), 0.0, False, np.zeros(1, KIN_EVIDENCE))
        for slot in (0, 1)
    )
    assert other.count > 6
    assert same > 0.8 > 0.2 > different


def test_a_mixture_is_fitted_as_scipy_would():
    feed = started()
    feed.send(" ".join(STANDING[0][:5] + STANDING[1][:4] + STANDING[2][:3]))
    model, near = model_of(feed), np.zeros(3, TERM)
    terms, candidates, fit = text_vector(model, 901), np.zeros(3, CANDIDATE), np.zeros(1, FIT)[0]
    assert find_topics(model.topics, terms, near) == 3
    rows = unit_rows(model, near["index"])
    candidates["slot"], candidates["cosine"] = near["index"], rows @ dense(terms)
    fit_mixture(fit, model.topics, model.vocabulary.places, candidates, 0)
    weights, distance = nnls(rows.T, dense(terms))
    np.testing.assert_allclose(fit.weights[: fit.count], weights, atol=1e-4)
    assert fit.distance == pytest.approx(distance, abs=1e-4)


def test_each_kind_of_candidate_has_its_threshold():
    tuning = Fitted(Tuning(found=0.7, revive=0.6, usual_affinity=0.5), None).rules(ModelConfig()).tuning[0]
    standings, slots = STANDINGS.blank(2), (0, 1, CLUSTER)
    standings["state"] = LIVE, RETIRED

    def best(*affinities):
        candidates = np.array([(slot, 0.5, each, 0) for slot, each in zip(slots, affinities, strict=True)], CANDIDATE)
        return best_candidate(candidates, standings, 0.4, tuning, NORMS.blank(1)[0])

    assert [best(0.3, 0.5, 0.6), best(0.45, 0.55, 0.65), best(0.3, 0.65, 0), best(0.41, 0, 0.9)] == [-1, 0, 1, 2]


def test_the_users_thresholds_stand():
    rules = shipped().rules(ModelConfig(emergence_threshold=0.3, separation_threshold=0.9))
    numbers = rules.settings[0], rules.tuning[0], NORMS.blank(1)[0]
    assert (emergence_threshold(*numbers), separation_threshold(*numbers)) == (0.3, 0.9)


def test_the_quantile_is_numpys_within_a_bin():
    distances = np.random.default_rng(0).beta(5, 2, 2000)
    histogram = np.histogram(distances, BINS, (0, 1))[0]
    assert 0 <= quantile(histogram, 0.75) - np.quantile(distances, 0.75) <= 1 / BINS


def test_a_slow_topic_is_silent_later_than_a_fast_one():
    fast, slow = details = DETAILS.blank(2)
    details["texts"], details["first_position"], details["last_position"] = 11, (4900, 1000), 5000
    assert [is_silent(each, 5400, 6000) for each in (fast, slow)] == [True, False]


def test_the_weakest_gives_way_unless_it_is_spared():
    standings = STANDINGS.blank(4)
    standings["state"], standings["share"], standings["worth"] = (
        [LIVE, LIVE, RETIRED, RETIRED],
        [1, 2, 0, 0],
        [0, 0, 9, 3],
    )
    assert [weakest(standings, LIVE, -1), weakest(standings, LIVE, 0), weakest(standings, RETIRED, -1)] == [0, 1, 3]


def test_mingling_tells_turns_from_a_succession():
    assert mingling(np.arange(40, 20, -1), np.arange(20, 0, -1)) == 0
    assert mingling(np.arange(40, 0, -2), np.arange(39, 0, -2)) > 0.9


def test_only_a_rate_far_above_the_norm_is_a_surprise():
    assert burst_surprise(10, 1000, 0.005) == 0 < burst_surprise(10, 100, 0.005) < burst_surprise(10, 20, 0.005)
