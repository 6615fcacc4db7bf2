"""A topic's changes of state: retiring, reviving, merging, and being forgotten."""

from tracker.compiled import Array, Record, step
from tracker.topics.alarms.rhythm import pool_rhythms
from tracker.topics.model import Model
from tracker.topics.model.incidents import pool_incidents
from tracker.topics.model.profile import pool
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import GONE, LIVE, RETIRED, refresh, set_state, widen_lifetime
from tracker.topics.model.window import replace_topic, text_at, topic_at
from tracker.topics.reporting.examples import let_examples_go
from tracker.topics.reporting.output import FADED, LOW, MERGED, REVIVED, Output, add_notice
from tracker.topics.rules.pruning import weakest
from tracker.topics.rules.tuning import Rules
from tracker.topics.steps.themes import leave_theme


@step
def _enter(model: Model, slot: int, state: int) -> None:
    set_state(model.topics, slot, state, model.window.bounds[0].placed, model.clock[0].elapsed)


@step
def retire(model: Model, output: Output, slot: int) -> None:
    _enter(model, slot, RETIRED)
    model.topics.standings[slot].worth = model.topics.details[slot].texts
    add_notice(model, output, FADED, slot)


@step
def forget(model: Model, output: Output, slot: int) -> None:
    """Only for a retired topic. Nobody is told, unless that ends a theme."""
    leave_theme(model, output, slot)
    _enter(model, slot, GONE)
    window = model.window
    for position in range(window.bounds[0].oldest, window.bounds[0].placed + 1):
        text_at(window, position).replaced |= topic_at(window, position) == slot  # its assignment stands
    replace_topic(window, slot, NONE)


@step
def keep_within_limit(model: Model, settings: Record, output: Output, spared: int) -> None:
    counts = model.topics.counts[0]
    if counts.live > settings.max_topics:
        retire(model, output, weakest(model.topics.standings[: counts.rows], LIVE, spared))


@step
def wake(model: Model, slot: int) -> bool:
    """Make a topic live for texts that are about to join it. If it was retired, `announce_revival` must follow."""
    if model.topics.standings[slot].state != RETIRED:
        return False
    _enter(model, slot, LIVE)
    let_examples_go(model.topics.details[slot])
    return True


@step
def announce_revival(model: Model, output: Output, slot: int) -> None:
    add_notice(model, output, REVIVED, slot).severity = LOW


@step
def kept_and_gone(details: Array, first: int, second: int) -> tuple[int, int]:
    """Of two topics that merge, the bigger keeps its id."""
    return (first, second) if (details[first].texts, second) > (details[second].texts, first) else (second, first)


@step
def absorb(model: Model, rules: Rules, output: Output, kept: int, gone: int) -> None:
    """Merge one live topic into another."""
    topics, places = model.topics, model.vocabulary.places
    leave_theme(model, output, gone)
    detail, other, theme = topics.details[kept], topics.details[gone], topics.standings[kept].theme
    add_notice(model, output, MERGED, gone).other = detail.id
    _enter(model, gone, GONE)
    replace_topic(model.window, gone, kept)

    pool(topics.profiles[kept], topics.profiles[gone], 1, places)
    if theme != NONE:
        pool(topics.profiles[theme], topics.profiles[gone], 1, places)
    refresh(topics, kept, rules.tuning[0].most_mass)
    pool_rhythms(detail.rhythm, other.rhythm)
    topics.standings[kept].share += topics.standings[gone].share
    detail.texts += other.texts
    if other.first_position:
        widen_lifetime(detail, other.first_position, other.first_time)
        widen_lifetime(detail, other.last_position, other.last_time)
    pool_incidents(detail.incident, other.incident)
