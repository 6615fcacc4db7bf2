"""What earlier alarms mean for the next: an incident is told once, a routine not at all, and the biggest as high."""

import math

from tracker.compiled import Array, Record, step
from tracker.topics.alarms.bursts import DAILY_TEXTS, Outlook
from tracker.topics.alarms.subjects import usual_share
from tracker.topics.model import Model
from tracker.topics.model.clock import DAY
from tracker.topics.model.incidents import LONGEST_BURST
from tracker.topics.model.profile import ARRIVALS, FAST, PACE_TEXTS, pace_at
from tracker.topics.model.tables import NONE
from tracker.topics.model.topics import LIVE
from tracker.topics.model.window import text_at, topic_at
from tracker.topics.reporting.output import HIGH, MEDIUM

_LONGEST_DAYS = 30.0  # of an incident; what lasts longer is the new norm
_LONGEST_ROUND = 35.0  # days, of a schedule
_SAME_HOUR = 1.5 * 3600
_OUTGROWN = 3.0  # times the size of a routine
_STORM_TEXTS, _STORM_SECONDS = 12, DAY / 4  # the least over which a pace is taken
_WORST_STORM = 30.0
_BAR_STEP, _HIGHEST_BAR = 0.3, 2.0
_MOST_VOLUME = 2.5  # the logarithm of the times that a feed is busier than the usual one
_SENSITIVITY = 1.5  # the strength that a factor of e in the setting is worth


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
def _echo_in(model: Model, tuning: Record, slot: int, weight: float) -> float:
    incident = model.topics.details[slot].incident
    days = days_since(model, incident)
    if days > _LONGEST_DAYS:
        return 0.0
    now = model.window.bounds[0].placed
    # A big topic may have its incident from one that merged into it.
    norm = max(incident.norm, usual_share(model, slot, float(now - incident.position + ARRIVALS)))
    flood = max(pace_at(model.topics.profiles[slot], FAST, now) / PACE_TEXTS[FAST] - 2 * norm, 0.0)
    return float(weight * max(1 - 2 * norm, 0.0) * math.exp(-days / tuning.echo_days) + tuning.flood * flood**3)


@step
def _storm(model: Model, tuning: Record) -> float:
    """By how much the whole stream outruns its usual pace, fading with the time since its last alarm."""
    bounds, norms, now = model.window.bounds[0], model.norms[0], model.clock[0].elapsed
    if not model.clock[0].has_times or not norms.alarms.last_elapsed:
        return 0.0
    usual = norms.usual / max(norms.usual_seconds, 1.0)
    texts = min(max(_STORM_TEXTS, int(usual * _STORM_SECONDS)), bounds.placed - bounds.remembered)
    seconds = now - text_at(model.window, bounds.placed - texts).elapsed
    pace = min(texts / seconds / usual, _WORST_STORM) if seconds > 0 else 0.0
    return math.log(max(pace / tuning.calm, 1.0)) * math.exp((norms.alarms.last_elapsed - now) / LONGEST_BURST)


@step
def needed_strength(model: Model, outlook: Outlook, settings: Record, tuning: Record, members: Array) -> float:
    """It is higher where the texts' topics or themes have had an alarm lately, since this may be more of the same."""
    echo, placed, last, last_echo = 0.0, 0, NONE, 0.0
    for i in range(len(members)):
        slot = topic_at(model.window, members[i])
        if slot != NONE:
            if slot != last:
                theme, last_echo = model.topics.standings[slot].theme, _echo_in(model, tuning, slot, tuning.echo)
                last_echo += 0.0 if theme == NONE else _echo_in(model, tuning, theme, tuning.theme_echo)
            echo, placed, last = echo + last_echo, placed + 1, slot
    echo = echo / max(placed, len(members) / 2) + tuning.storm * _storm(model, tuning)
    volume = math.log(outlook.daily_texts / DAILY_TEXTS)
    slope = tuning.quiet if volume < 0 else tuning.busy - tuning.busy_authors * model.vocabulary.totals[0].has_authors
    volume = min(volume, _MOST_VOLUME)
    return float(tuning.strength + slope * volume + echo - _SENSITIVITY * math.log(settings.sensitivity))


@step
def begin_incident(model: Model, slot: int, level: int, texts: float, is_batch: bool) -> None:
    """`texts` of the topic's are the burst's."""
    incident, now = model.topics.details[slot].incident, model.clock[0].elapsed
    gap = now - incident.elapsed
    is_on_time = model.clock[0].has_times and abs((gap + DAY / 2) % DAY - DAY / 2) < _SAME_HOUR
    is_back = days_since(model, incident) <= _LONGEST_ROUND and (is_on_time or is_batch)
    incident.returns = incident.returns + int(is_on_time) + int(is_batch) if is_back else 0
    incident.usual_texts = max(incident.usual_texts, incident.texts) if is_back else 0.0
    incident.level, incident.position, incident.elapsed = level, model.window.bounds[0].placed, now
    incident.texts, incident.norm = 0, usual_share(model, slot, texts)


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
def level_of(habits: Record, outlook: Outlook, tuning: Record, incident: Record) -> int:
    return HIGH if incident.texts >= tuning.high * outlook.size * math.exp(habits.high_bar) else MEDIUM


@step
def move_high_bar(habits: Record, tuning: Record, is_high: bool) -> None:
    """Each alarm lowers the bar a little and each high one raises it, so only a feed's biggest incidents clear it."""
    change = _BAR_STEP * (1.0 if is_high else -tuning.high_share)
    habits.high_bar = min(max(habits.high_bar + change, 0.0), _HIGHEST_BAR)
