"""What help desks, trackers, social sites and app stores call a text, its time, its id and its author.

Names are in lower case, without spaces or punctuation. Each list has the best first.
"""

import re
import unicodedata

_ENVELOPES = {
    "fields",
    "data",
    "tweet",
    "_source",
    "attributes",
    "node",
    "payload",
    "ticket",
    "issue",
    "like",
    "result",
}
_LEAVES = {"label", "value", "display_value", "rendered"}  # of App Store feeds, ServiceNow and WordPress


def _names(written: str) -> tuple[str, ...]:
    return tuple(written.split())


TITLES = _names(
    "subject ticketsubject shortdescription reviewtitle title headline summary "
    "betreff zusammenfassung kurzbeschreibung titel asunto resumen titulo assunto resumo objet sujet resume titre"
)
# Names in one group are forms of one thing. Where two groups are filled, either could be the text.
BODIES = (
    _names("descriptiontext description ticketdescription beschreibung descripcion descricao"),
    _names("extendedtweetfulltext fulltext text tweettext posttext rawcontent tweet texto texte"),
    _names("bodytext plainbody body messagebody commentbody"),
    _names("selftext"),
    _names("contenttext content contenthtml"),
    _names("reviewtext reviewbody review"),
    _names("message messagetext msg"),
)
# These are the text only where nothing above is.
LESSER_BODIES = tuple(map(_names, ("comment comments commenttext", "feedback", "summary", "abstract", "snippet")))
TIMES = _names(
    "timestamp createdutc createdat createdtime createddate datecreated createdon creationdate openedat opened "
    "syscreatedon created requested reviewsubmitdateandtime reviewsubmitmillissinceepoch submittedat submitted "
    "unixreviewtime reviewdate publishedat published datepublished pubdate publishdate postedat sentat datetime "
    "dateutc date at ts time erstellt datum creada creado fecha criado creation updatedat updated lastmodified"
)
IDS = _names(
    "idstr id issuekey ticketid number key issueid reviewid tweetid postid commentid messageid sysid guid uuid "
    "questionid caseid vorgangsschlussel clavedeincidencia"
)
AUTHORS = _names(
    "author authorlogin authorid authorname authordisplayname requesterid requesteremail requester requestername "
    "contactid reporteraccountid reporterid reporter reportername reporterdisplayname callerid caller openedby "
    "userlogin userscreenname userusername screenname username userid user reviewernickname reviewerid reviewername "
    "customeremail creator createdby sender from fullname autor"
)

_TEXTS = {*TITLES, *(name for group in BODIES + LESSER_BODIES for name in group)}
_ALL = {*_TEXTS, *TIMES, *IDS, *AUTHORS}


def usual_form(path: str) -> str:
    """`fields.Created At` is `createdat`."""
    parts = path[:200].casefold().split(".")
    while len(parts) > 1 and parts[0] in _ENVELOPES:
        del parts[0]
    if len(parts) > 1 and parts[-1] in _LEAVES:
        del parts[-1]
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", "".join(parts)))


def is_usual(path: str) -> bool:
    return usual_form(path) in _ALL


def is_usual_for_text(path: str) -> bool:
    return usual_form(path) in _TEXTS
