"""Long support tickets with incidents planted in them.

Only titles of real questions are at hand. So each keeps its time and gets a body: titles that share its rarest word,
a few others, stock phrases, and words drawn from a second feed of customers' prose. The incidents are made up.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from tracker.evaluation.truth import Labelled
from tracker.records import Event, Text

SIZES = range(12, 21)  # tickets, in two days
_QUIET_START = 1500  # tickets
_NAMED = 0.85  # the share of an incident's tickets that name what failed
_TELLING_TITLES = 0.7

INCIDENTS = {
    "Yahoo": "login loops|password is rejected|inbox stays empty|keeps asking me to sign in",
    "Netflix": "playback stops|shows a DRM message|black screen with sound|the player will not start",
    "Norton": "blocks every page|toolbar is gone|flags the browser as a threat|safe search hijacks the start page",
    "Avast": "saved logins vanished|wiped my passwords|shield breaks secure sites|certificate warning everywhere",
    "Comcast": "webmail times out|cannot send messages|mailbox is unavailable|server refuses the connection",
    "Kaspersky": "injects a script|pages hang halfway|untrusted issuer warning|protection slows everything",
    "PayPal": "checkout window is blank|payment never completes|captcha repeats|security check fails",
    "eBay": "photos do not upload|listing form is broken|bids are not accepted|search results are empty",
    "Twitter": "timeline does not refresh|something went wrong message|clips do not play|protocol violation",
    "Outlook": "attachments will not open|calendar is blank|signs me out|compose window freezes",
    "Amazon": "cart is emptied|product pictures are missing|Prime stream stutters|bad request message",
    "Spotify": "web player is silent|skips every track|playlist will not load|protected content warning",
    "Zoom": "camera is not detected|meeting link does nothing|microphone is muted|screen sharing fails",
    "Dropbox": "uploads stall|shared folder is empty|preview is blank|download is corrupt",
    "Bellsouth": "mail is not arriving|authentication failed|account is locked|needs a secure key",
    "Telstra": "portal is unreachable|redirects for ever|bill cannot be viewed|session expired at once",
    "Shaw": "messages bounce|outgoing server is down|connection is refused|nothing received since yesterday",
    "Orange": "mailbox rejects my password|too many connections|handshake fails|folders are gone",
    "Bitdefender": "wallet is disabled|quarantined the updater|scan breaks banking sites|uses all memory",
    "printer": "pages come out blank|margins are cut off|preview hangs|prints garbage characters",
    "PDF": "forms cannot be filled|viewer shows black boxes|opens endless tabs|text is garbled",
    "fonts": "letters look blurry|characters turn into squares|text is too thin|everything is bold",
    "scrollbar": "jumps back to the top|is invisible|wheel does nothing|dragging is jerky",
    "clipboard": "paste is greyed out|copy does nothing|pastes the old text|shortcut has stopped",
}
_STOCK_PHRASES = [
    "I have tried restarting the computer",
    "I already cleared the cache and cookies",
    "It works fine in Chrome and Edge",
    "This started after the last update",
    "I am using Windows 10",
    "I am on a Mac",
    "Any help would be appreciated",
    "I reinstalled and it made no difference",
    "Safe mode does not help",
    "Thanks in advance",
    "Please tell me how to fix this",
    "I have been a user for many years",
    "It was working yesterday",
    "I am not very good with computers",
    "I searched the forum and found nothing",
    "See the attached screenshot",
    "It happens on my laptop too",
]


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]{3,}", text.lower())


class _Writer:
    def __init__(self, titles: list[str], prose: list[str], random: Random) -> None:
        self.titles, self.random, self.having = titles, random, defaultdict(list)
        self.filler = [word for text in (*titles, *prose) for word in _words(text)]
        for title in titles:
            for word in dict.fromkeys(_words(title)):
                self.having[word].append(title)

    def ticket(self, title: str, own: list[str]) -> str:
        random = self.random
        filler = [" ".join(random.choices(self.filler, k=12)) for _ in range(random.randint(2, 8))]
        body = [*own, *filler, *random.sample(_STOCK_PHRASES, random.randint(1, 4)), *random.sample(self.titles, 2)]
        random.shuffle(body)
        return f"{title}\n{'. '.join(body)}."

    def ordinary(self, title: str) -> str:
        related = min((self.having[word] for word in _words(title) if len(self.having[word]) > 9), key=len, default=[])
        return self.ticket(title, [title, *self.random.sample(related, min(len(related), 2))])

    def about(self, name: str) -> str:
        random, symptoms = self.random, INCIDENTS[name].split("|")
        subject = name if random.random() < _NAMED else "it"
        title = f"{subject} {random.choice(symptoms)}" if random.random() < _TELLING_TITLES else "Problem, please help"
        own = [f"With {subject} {symptom}" for symptom in random.choices(symptoms, k=random.randint(1, 2))]
        return self.ticket(title, [*own, random.choice(self.titles)])


def planted_tickets(questions: Sequence[Text], prose: Sequence[Text], seed: int = 0) -> list[Labelled]:
    """In order of time. An incident's tickets have its name as their label."""
    random = Random(seed)
    writer = _Writer([each.text for each in questions], [each.text for each in prose], random)
    stream = [Labelled(Text(writer.ordinary(each.text), each.id, each.timestamp), None) for each in questions]
    stride = (len(questions) - _QUIET_START) // len(INCIDENTS)
    for number, name in enumerate(random.sample(list(INCIDENTS), len(INCIDENTS))):
        start = questions[_QUIET_START + number * stride + random.randrange(stride // 2)].timestamp
        for ticket in range(random.choice(SIZES)):
            time = start + timedelta(days=random.triangular(0, 2, 0.3))
            stream.append(Labelled(Text(writer.about(name), f"{name}-{ticket}", time), name))
    return sorted(stream, key=lambda each: each.text.timestamp)


def incident_of(alarm: Event) -> str | None:
    """The planted one that most of an alarm's examples are from."""
    names = [example.id.partition("-")[0] for example in alarm.data.examples]
    return next((name for name in INCIDENTS if 2 * names.count(name) > len(names)), None)
