"""Themes: topics that are kin, but not one story. A theme has a row of its own, with the profile of all its texts."""

import numpy as np

from tracker.compiled import step
from tracker.compiled.stack import local_array
from tracker.topics.model import Model
from tracker.topics.model.profile import PROFILE, pool, take_out
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import GONE, THEME, TOLD_WORDS, Topics, add_row, refresh
from tracker.topics.reporting.keywords import write_keywords
from tracker.topics.reporting.output import GROUPED, Output, add_notice
from tracker.topics.rules.kinship import Group
from tracker.topics.rules.matching import CANDIDATE
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.kin import KIN, closest_kin, find_kin, judge_kin

_LOYALTY = 1.15  # how much better another theme must be than a topic's own


@step
def _tell(model: Model, output: Output, slot: int) -> None:
    """A topic that has not been announced yet will bring its theme along."""
    theme, detail = model.topics.standings[slot].theme, model.topics.details[slot]
    if detail.news_position:
        notice = add_notice(model, output, GROUPED, slot)
        if theme != NONE:
            told = local_array(TOLD_WORDS, np.int32)
            write_keywords(model, model.topics.profiles[theme], notice.other_wording, told)


@step
def _is_member(model: Model, slot: int, theme: int) -> bool:
    return bool(model.topics.standings[slot].theme == theme and model.topics.standings[slot].state != GONE)


@step
def leave_theme(model: Model, output: Output, slot: int) -> None:
    """The caller tells of the topic itself. A theme of one topic is no theme, so the last but one dissolves it."""
    topics, theme = model.topics, int(model.topics.standings[slot].theme)
    if theme == NONE:
        return
    topics.standings[slot].theme = NONE
    topics.details[theme].members -= 1
    take_out(topics.profiles[theme], topics.profiles[slot], model.vocabulary.places)
    if topics.details[theme].members == 1:
        for other in range(topics.counts[0].rows):
            if _is_member(model, other, theme):
                topics.standings[other].theme = NONE
                _tell(model, output, other)
        topics.standings[theme].state = GONE


@step
def _join_theme(model: Model, slot: int, theme: int) -> None:
    topics = model.topics
    topics.standings[slot].theme = theme
    topics.details[theme].members += 1
    pool(topics.profiles[theme], topics.profiles[slot], 1, model.vocabulary.places)


@step
def _may_join(topics: Topics, kin: int) -> bool:
    """A new theme needs an id, and those may not overtake the topics'."""
    return bool(topics.standings[kin].state == THEME or topics.counts[0].next_theme_id < topics.counts[0].next_topic_id)


@step
def _join(model: Model, output: Output, slot: int, kin: int) -> None:
    """`kin` is a theme, or a topic that has none."""
    if model.topics.standings[kin].state == THEME:
        _join_theme(model, slot, kin)
    else:
        theme = add_row(model.topics, THEME, model.window.bounds[0].placed, model.clock[0].elapsed)
        _join_theme(model, kin, theme)
        _join_theme(model, slot, theme)
        _tell(model, output, kin)
    _tell(model, output, slot)


@step
def _merge_themes(model: Model, output: Output, first: int, second: int) -> None:
    topics = model.topics
    kept, gone = (first, second) if topics.details[first].members >= topics.details[second].members else (second, first)
    pool(topics.profiles[kept], topics.profiles[gone], 1, model.vocabulary.places)
    topics.details[kept].members += topics.details[gone].members
    topics.standings[gone].state = GONE
    for slot in range(topics.counts[0].rows):
        if _is_member(model, slot, gone):
            topics.standings[slot].theme = kept
            _tell(model, output, slot)


@step
def _review_theme(model: Model, rules: Rules, output: Output, theme: int) -> None:
    tuning, kin, own = rules.tuning[0], local_array(KIN, CANDIDATE), Group(model.topics.profiles[theme], theme)
    refresh(model.topics, theme, tuning.most_mass)
    best = closest_kin(model, rules, output.trace, own, kin[: find_kin(model, own, True, kin)])
    if best != NONE and kin[best].affinity > tuning.theme_merge:
        if model.topics.standings[kin[best].slot].state == THEME:
            _merge_themes(model, output, theme, int(kin[best].slot))
        else:
            _join(model, output, int(kin[best].slot), theme)


@step
def _affinity_at_home(model: Model, rules: Rules, output: Output, own: Group, theme: int, rival: float) -> float:
    rest = local_array(1, PROFILE)
    rest[0] = model.topics.profiles[theme]
    take_out(rest[0], own.profile, model.vocabulary.places)
    return judge_kin(model, rules, output.trace, own, Group(rest[0], theme), rival, False)[0]


@step
def regroup(model: Model, rules: Rules, output: Output, slot: int) -> None:
    """Let a tidy topic join the theme or topic that it is most akin to, or leave a theme that it has grown out of."""
    topics, tuning, kin = model.topics, rules.tuning[0], local_array(KIN, CANDIDATE)
    own, theme = Group(topics.profiles[slot], slot), int(topics.standings[slot].theme)
    # The topic that makes up most of a theme is its heart: the others may leave, but it doesn't.
    if theme == NONE or 2 * own.profile.count <= topics.profiles[theme].count:
        count = find_kin(model, own, True, kin)
        best, at_home = closest_kin(model, rules, output.trace, own, kin[:count]), 0.0
        if theme != NONE:
            at_home = _affinity_at_home(model, rules, output, own, theme, float(kin[0].cosine) if count else 0.0)
        if (
            best != NONE
            and _may_join(topics, kin[best].slot)
            and kin[best].affinity > max(tuning.theme, _LOYALTY * at_home)
        ):
            leave_theme(model, output, slot)
            _join(model, output, slot, int(kin[best].slot))
        elif theme != NONE and at_home < tuning.leave_theme:
            leave_theme(model, output, slot)
            _tell(model, output, slot)
    theme = int(topics.standings[slot].theme)
    if theme != NONE:
        reviewed = topics.details[theme].reviewed_count
        if topics.profiles[theme].count - reviewed > tuning.growth * min(reviewed, tuning.most_mass):
            _review_theme(model, rules, output, theme)
