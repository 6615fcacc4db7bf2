"""What mail programs and news agencies put around a text."""

import re

_TYPOGRAPHY = {"\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u3000": " ", "\u2028": "\n", "\u2029": "\n", "…": "..."}
_TYPOGRAPHY |= dict.fromkeys("’‘ʼ´", "'") | dict.fromkeys("“”„«»¿¡", '"') | dict.fromkeys("‐‑–", "-") | {"—": " - "}

_WIRE_SLUGS = (
    "UPDATE|WRAPUP|RPT|REFILE|CORRECTED|CORRECTION|BRIEF|REG|TABLE|TEXT|COLUMN|INSIGHT|FEATURE|INTERVIEW|PREVIEW"
    "|ANALYSIS|FACTBOX|TIMELINE|EXCLUSIVE|HIGHLIGHTS|ADVISORY|OFFICIAL|CORRECTING and REPLACING"
)
_LABELS = (
    "breaking news|breaking|update|exclusive|analysis|factbox|insight|instant view|timeline|video|fwd|fw|re|aw|subject"
)
_SLUGS = re.compile(rf"\s*(?:(?:(?:{_WIRE_SLUGS})(?: \d\d?)?(?: ?\(OFFICIAL\))? ?-|(?i:{_LABELS}):)\s*)+")
_DATELINE = re.compile(r"[A-Z]{2}[^()\n]{0,70}\([A-Z][\w /]{1,24}\) ?-|\((?:Reuters|AP|AFP|Bloomberg|CNN)\) ?-")
_CREDIT = re.compile(
    r"\( ?(?:additional |with )?(?:reporting|editing|writing|compiled|written|edited|reported) (?:by|from) ",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?(?:a|b|i|u|p|br|em|strong|div|span|img|font|li|ul|ol|h\d|table|t[rd])(?: [^<>]{0,500})?/?>")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")

_HEADER = re.compile(
    r"(?:from|to|cc|bcc|date|sent|reply-to|received|return-path|delivered-to|message-id|in-reply-to|references|sender"
    r"|mime-version|importance|organization|user-agent|(?:content|x|dkim|list|arc|thread|authentication)-[-\w]+):",
    re.IGNORECASE,
)
_ENDING = re.compile(
    r"""(?:--|-{2,}\ ?original\ message\ ?-{2,}|(?:on|am|le|el)\ .{5,200}(?:wrote|schrieb.{0,80}|écrit\ ?|escribió):
      | sent\ from\ (?:my|outlook|mail|yahoo)\b.{0,40} | get\ outlook\ for.{0,40}
      | (?:(?:best|kind|warm|many|with\ \w+)\ )?(?:regards|wishes|thanks)(?:\ (?:and|&)\ regards|\ in\ advance)?[,.!]?
      | (?:yours\ )?(?:sincerely|faithfully|truly),? | best, | cheers[,.!]? | thank\ you[,.!]?
      | mit\ freundlichen\ grüßen,? | cordialement,? | saludos,? | (?:ystävällisin\ )?terveisin,?
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_NOTICE = re.compile(
    r"""(?:(?:confidentiality\ notice|disclaimer)\b | to\ unsubscribe\b | you(?:\ are|'re)?\ receiv\w+\ this\b
      | this\ (?:e-?mail|message|communication)\b.{0,100}(?:confidential|intended\ (?:only|solely))
      | if\ you\ (?:are\ not\ the\ intended|have\ received\ this))""",
    re.VERBOSE | re.IGNORECASE,
)
_SALUTES = ("hi", "hello", "hey", "dear", "good morning", "good afternoon", "good evening", "sorry to bother you")
_SALUTE_STARTS = {start for salute in _SALUTES for start in (salute[:2], salute[:2].title(), salute[:2].upper())}
_GREETING = re.compile(rf"(?:{'|'.join(_SALUTES)})(?: [\w.]+){{0,3}} ?[,!]?$", re.IGNORECASE)
# With text after it, any name could be the subject: "Hello Kitty, 40, ...".
_OPENING = re.compile(
    rf"(?:(?:{'|'.join(_SALUTES)})(?: (?:all|there|everyone|folks|guys|support|team|sir|madam)){{0,2}}[,!.] +)+",
    re.IGNORECASE,
)
_LONGEST_CREDITS = 400  # characters
_LONGEST_SIGNATURE = 20  # lines
_LONGEST_SIGNATURE_LINE = 80

# An ASCII text is all content unless it has one of these signs, or starts with a space or one of these openers.
SIGNS = "\n<\x1b("
OPENERS = (
    *_WIRE_SLUGS.split("|"),
    *(label + ":" for label in _LABELS.split("|")),
    *(salute + sign for salute in _SALUTES for sign in " ,!."),
)


def content(text: str) -> str:
    """The text without boilerplate, with plain spaces, quotes and dashes."""
    if not text.isascii():
        for fancy, plain in _TYPOGRAPHY.items():
            if fancy in text:
                text = text.replace(fancy, plain)
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "\n" in text:
        return "\n".join(map(_line_content, message_lines(text)))
    return _line_content(text)


def _line_content(line: str) -> str:
    if slugs := _SLUGS.match(line):
        line = line[slugs.end() :]
    if line[:2] in _SALUTE_STARTS and (opening := _OPENING.match(line)):
        line = line[opening.end() :]
    if "(" in line:
        if dateline := _DATELINE.match(line):
            line = line[dateline.end() :]
        if credit := _CREDIT.search(line, len(line) - _LONGEST_CREDITS):
            line = line[: credit.start()]
    return line


def message_lines(text: str) -> list[str]:
    """What a mail's sender wrote: no headers but the subject, greeting, quoted mail, signature or legal notice."""
    title, _, body = text.partition("\n")
    if len(body) > _LONGEST_SIGNATURE_LINE and "\n" not in body and "@" not in title:
        return [title, body]
    lines = text.split("\n")
    kept: list[str] = []
    in_header = False
    for index, written in enumerate(lines):
        line = written.strip()
        in_header = _is_header(lines, index) or (in_header and bool(line) and written[0] in " \t")
        if in_header or not line or _GREETING.match(line):
            continue
        if kept and (_NOTICE.match(line) or (_ENDING.match(line) and _ends_message(lines, index))):
            break
        kept.append(line)
    return [line for line in kept if not line.startswith(">")] or kept


def _is_header(lines: list[str], index: int) -> bool:
    """Headers come in blocks, so a lone "Date: ..." is content."""
    if not _HEADER.match(lines[index]):
        return False
    around = lines[max(index - 1, 0) : index] + lines[index + 1 : index + 2]
    return "@" in lines[index] or any(
        _HEADER.match(line) or line.startswith(("Subject:", "\t", " ")) for line in around
    )


def _ends_message(lines: list[str], index: int) -> bool:
    """A "Thanks," may also open a mail. What follows a true ending is a short signature, a quote or a notice."""
    if lines[index].rstrip().endswith((":", "--")):
        return True
    for line in lines[index + 1 : index + _LONGEST_SIGNATURE]:
        if line.startswith(">") or _NOTICE.match(line) or _HEADER.match(line) or _ENDING.match(line.strip()):
            break
        if len(line) > _LONGEST_SIGNATURE_LINE or (len(line.split()) > 6 and line.rstrip().endswith((".", "?"))):
            return False
    return True
