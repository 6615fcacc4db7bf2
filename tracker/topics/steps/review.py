"""A topic is reviewed when it has grown or is strained: it may merge, split, change its theme or its keywords."""

import numpy as np

from tracker.compiled import Record, step
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.profile import ARRIVALS, PROFILE, cohesion, pool, terms_of
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import FREE, LIVE, WHOLE, refresh
from tracker.topics.reporting.keywords import keywords_have_moved
from tracker.topics.reporting.output import CHANGED, Output, add_notice
from tracker.topics.rules.emerging import CLUSTER_TEXTS, surprise_of
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE
from tracker.topics.rules.splitting import find_part
from tracker.topics.rules.thresholds import emergence_threshold, least_surprise
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.births import settle_cluster
from tracker.topics.steps.kin import KIN, closest_kin, find_kin, is_one_story, judge_kin
from tracker.topics.steps.membership import sum_texts, teach
from tracker.topics.steps.states import absorb, announce_revival, kept_and_gone, wake
from tracker.topics.steps.themes import regroup

MERGES_AT_ONCE = 3


@step
def is_due(profile: Record, detail: Record, settings: Record, tuning: Record) -> bool:
    new_texts = profile.count - detail.reviewed_count
    has_grown = new_texts >= max(min(tuning.growth * detail.reviewed_count, settings.update_every), 1)
    return bool(has_grown or detail.strain > tuning.strain)


@step
def merge_with_kin(model: Model, rules: Rules, output: Output, slot: int) -> int:
    """Returns the slot that the topic's texts are in afterwards."""
    tuning, kin = rules.tuning[0], local_array(KIN, CANDIDATE)
    for _ in range(MERGES_AT_ONCE):
        own = Group(model.topics.profiles[slot], slot)
        best = closest_kin(model, rules, output.trace, own, kin[: find_kin(model, own, False, kin)])
        if best == NONE or not is_one_story(model, rules, own.profile, kin[best], tuning.merge):
            break
        kept, gone = kept_and_gone(model.topics.details, slot, int(kin[best].slot))
        if model.topics.details[gone].pinned != FREE:
            break
        if wake(model, int(kin[best].slot)):
            announce_revival(model, output, int(kin[best].slot))
        absorb(model, rules, output, kept, gone)
        slot = kept
    return slot


@step
def _split(model: Model, rules: Rules, output: Output, slot: int) -> None:
    """Let a part of the topic go if it is a topic by the tests of any other, and no close kin of the rest."""
    profile, settings, tuning, norms = model.topics.profiles[slot], rules.settings[0], rules.tuning[0], model.norms[0]
    members, places, support = local_array(ARRIVALS, np.int64), model.vocabulary.places, settings.min_support
    count = find_part(model.window, profile, places, members) if profile.count >= 2 * support + 2 else 0
    if not support <= count <= profile.count - support or members[support - 1] < model.window.bounds[0].oldest:
        return
    parts = local_array(2, PROFILE)
    parts[1] = profile
    part, rest = parts[0], parts[1]
    sum_texts(model, members[:count], part)
    pool(rest, part, -1, places)
    spread = max(1 - cohesion(part), 0.0)
    surprise = surprise_of(model, members[: min(count, CLUSTER_TEXTS)])
    if spread > emergence_threshold(settings, tuning, norms) or surprise < least_surprise(tuning, norms):
        return
    affinity, doubt = judge_kin(model, rules, output.trace, Group(part, NONE), Group(rest, slot), 0.0, True)
    if affinity * (1 - doubt) < tuning.split:
        for i in range(count):
            teach(model, members[i], slot, -1)
        settle_cluster(model, rules, output, members[:count], slot, spread, surprise)
        refresh(model.topics, slot, tuning.most_mass)


@step
def review(model: Model, rules: Rules, output: Output, slot: int) -> int:
    """Returns the slot that the topic's texts are in afterwards."""
    topics = model.topics
    refresh(topics, slot, rules.tuning[0].most_mass)
    slot = merge_with_kin(model, rules, output, slot)
    if topics.details[slot].pinned != WHOLE:
        _split(model, rules, output, slot)
    regroup(model, rules, output, slot)
    profile, detail = topics.profiles[slot], topics.details[slot]
    has_grown = (
        profile.count - detail.count_when_told >= min(detail.count_when_told, rules.tuning[0].most_mass) / 2 + 10
    )
    is_live = topics.standings[slot].state == LIVE  # at the limit of topics, it may have made way for its own part
    if is_live and has_grown and keywords_have_moved(model.vocabulary, terms_of(profile), detail.told):
        add_notice(model, output, CHANGED, slot)
    return slot
