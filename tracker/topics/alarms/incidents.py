"""What earlier alarms mean for the next: an incident is told once, a routine not at all, and the biggest as high."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.stack import local_array
from tracker.topics.alarms.bursts import Outlook
from tracker.topics.alarms.rhythm import DAY_PARTS, most_at_this_hour
from tracker.topics.alarms.subjects import usual_share
from tracker.topics.model import Model
from tracker.topics.model.clock import DAY
from tracker.topics.model.incidents import LONGEST_BURST
from tracker.topics.model.profile import FAST, PACE_TEXTS, pace_at
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE
from tracker.topics.model.window import text_at, topic_at

_LONGEST_DAYS = 30.0  # of an incident; what lasts longer is the new norm
_SAME_HOUR = 1.5 * 3600
_OUTGROWN = 3.0  # times the size of a routine
_LATEST_TEXTS = 32
_STORM_TEXTS, _STORM_SHARE = 16, 0.15
_CALM, _WORST_STORM = 1.5, 6.0
_HIGHEST_BAR = 2.0


@step
def days_since(model: Model, incident: Record) -> float:
    """Without times, a window is a day."""
    bounds = model.window.bounds[0]
    if not incident.level:
        return math.inf
    if model.clock[0].has_times:
        return float((model.clock[0].elapsed - incident.elapsed) / DAY)
    return float((bounds.placed - incident.position) / (bounds.placed - bounds.oldest + 1))


@step
def is_fresh(model: Model, incident: Record) -> bool:
    return days_since(model, incident) * DAY <= LONGEST_BURST


@step
def told_before(model: Model, tuning: Record, members: Array) -> tuple[bool, int]:
    """Whether a burst is part of an incident that has had its alarm, and the live topic of that, or NONE."""
    told, owner, latest = 0, NONE, 0
    for i in range(len(members)):
        slot = topic_at(model.window, members[i])
        if text_at(model.window, members[i]).alarmed:
            told += 1
            if slot != NONE and model.topics.standings[slot].state == LIVE:
                incident = model.topics.details[slot].incident
                owner, latest = (slot, incident.position) if incident.position > latest else (owner, latest)
    return told >= tuning.overlap * len(members), owner


@step
def _echo_in(model: Model, tuning: Record, slot: int) -> float:
    incident = model.topics.details[slot].incident
    days = days_since(model, incident)
    if days > _LONGEST_DAYS:
        return 0.0
    share = pace_at(model.topics.profiles[slot], FAST, model.window.bounds[0].placed) / PACE_TEXTS[FAST]
    flood = max(share - 2 * incident.norm, 0.0)
    return float(tuning.echo * math.exp(-days / tuning.echo_days) + tuning.flood * flood * flood)


@step
def _storm(model: Model) -> float:
    """How many times its usual pace the whole stream has, if texts that raised an alarm are much of that; else 0."""
    bounds, norms, alarmed = model.window.bounds[0], model.norms[0], 0
    for position in range(max(bounds.placed - _STORM_TEXTS, bounds.remembered), bounds.placed):
        alarmed += text_at(model.window, position).alarmed
    if not model.clock[0].has_times or alarmed < _STORM_SHARE * _STORM_TEXTS:
        return 0.0
    usual = max(most_at_this_hour(norms.rhythm) * DAY_PARTS, norms.daily_texts, 1.0)
    texts = min(max(_STORM_TEXTS, int(usual / 24)), bounds.placed - bounds.remembered)
    seconds = model.clock[0].elapsed - text_at(model.window, bounds.placed - texts).elapsed
    return float(min(texts * DAY / seconds / usual, _WORST_STORM)) if seconds > 0 else 0.0


@step
def _filled(model: Model, outlook: Outlook) -> float:
    """The share of the latest texts that the biggest incident has beyond its norm."""
    rows, count, most = local_array(_LATEST_TEXTS, np.int64), 0, 0.0
    for position in range(max(outlook.now - _LATEST_TEXTS, model.window.bounds[0].remembered), outlook.now):
        slot = topic_at(model.window, position)
        if slot != NONE and model.clock[0].elapsed - text_at(model.window, position).elapsed < LONGEST_BURST:
            theme = model.topics.standings[slot].theme
            rows[count] = row = theme if theme != NONE and model.topics.details[theme].incident.level else slot
            count, same, incident = count + 1, 0, model.topics.details[row].incident
            for i in range(count if days_since(model, incident) <= _LONGEST_DAYS else 0):
                same += rows[i] == row
            most = max(most, same / _LATEST_TEXTS - 2 * incident.norm)
    return most


@step
def needed_strength(model: Model, outlook: Outlook, settings: Record, tuning: Record, members: Array) -> float:
    """It is higher where the texts' topics or themes have had an alarm lately, since this may be more of the same."""
    echo, placed, last, last_echo = 0.0, 0, NONE, 0.0
    for i in range(len(members)):
        slot = topic_at(model.window, members[i])
        if slot != NONE:
            if slot != last:
                theme = model.topics.standings[slot].theme
                last_echo = max(_echo_in(model, tuning, slot), 0.0 if theme == NONE else _echo_in(model, tuning, theme))
            echo, placed, last = echo + last_echo, placed + 1, slot
    echo = echo / max(placed, len(members) / 2) + tuning.storm * max(_storm(model) - _CALM, 0.0)
    echo += tuning.filled * max(_filled(model, outlook) - tuning.filled_from, 0.0)
    return float(tuning.strength * (1 + echo) / math.sqrt(settings.sensitivity))


@step
def begin_incident(model: Model, slot: int, level: int, texts: float, is_batch: bool) -> None:
    """`texts` of the topic's are the burst's."""
    incident, now = model.topics.details[slot].incident, model.clock[0].elapsed
    gap = now - incident.elapsed
    is_on_time = model.clock[0].has_times and abs((gap + DAY / 2) % DAY - DAY / 2) < _SAME_HOUR
    is_back = incident.level != 0 and (is_on_time or is_batch)
    incident.returns = incident.returns + 1 if is_back else 0
    incident.usual_texts = max(incident.usual_texts, incident.texts) if is_back else 0.0
    incident.level, incident.position, incident.elapsed = level, model.window.bounds[0].placed, now
    incident.texts, incident.norm, incident.word = 0, usual_share(model, slot, texts), 0


@step
def is_routine(tuning: Record, incident: Record) -> bool:
    return bool(incident.returns >= tuning.routine and incident.texts < _OUTGROWN * incident.usual_texts)


@step
def share_with_theme(model: Model, slot: int) -> None:
    """A topic may join its theme long after its alarm."""
    theme, incident = model.topics.standings[slot].theme, model.topics.details[slot].incident
    if theme != NONE and model.topics.details[theme].incident.position < incident.position:
        shared = model.topics.details[theme].incident
        if days_since(model, shared) > _LONGEST_DAYS:
            shared.norm = usual_share(model, theme, max(incident.texts, model.topics.profiles[theme].paces[FAST]))
        shared.level, shared.position, shared.elapsed = incident.level, incident.position, incident.elapsed


@step
def is_high(norms: Record, outlook: Outlook, tuning: Record, incident: Record) -> bool:
    return bool(incident.texts >= tuning.high * outlook.size * math.exp(norms.high_bar))


@step
def move_high_bar(norms: Record, tuning: Record, is_high: bool) -> None:
    """Each alarm lowers the bar a little and each high one raises it, so only a feed's biggest incidents clear it."""
    norms.high_bar = min(
        max(norms.high_bar + tuning.step * (1.0 if is_high else -tuning.high_share), 0.0), _HIGHEST_BAR
    )
