"""Separate what the sender of a message wrote from quoted replies and signatures."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whodid.core import limits
from whodid.formats.documents.mail.lines import SIGNATURES, Line
from whodid.runtime.omissions import Omissions

_QUOTED = "quoted replies"

_REPLY_SUBJECT = re.compile(r"\s*(?:\[[^\]]*\]\s*)?(?:re|aw|sv|antw|res)\s*:", re.IGNORECASE)
_FORWARD_SUBJECT = re.compile(r"\s*(?:\[[^\]]*\]\s*)?\[?(?:fwd?|wg|tr|rv|enc|doorst)\s*:", re.I)
_FORWARD_MARK = re.compile(
    r"-{2,} ?(?:forwarded (?:message|by)|weitergeleitete nachricht|message transféré|"
    r"mensaje reenviado).*|begin forwarded message:",
    re.IGNORECASE,
)
_REPLY_MARK = re.compile(
    r"-{2,} ?(?:original message|reply message|ursprüngliche nachricht|message d['’]origine|"
    r"mensaje original|messaggio originale|oorspronkelijk bericht) ?-{2,}",
    re.IGNORECASE,
)
# The header of an earlier message, as mail programs copy it into the body in several languages
_HEADER_NAMES = {
    "from": "from|von|de|da|van|fra|från|от",
    "date": "sent|date|gesendet|datum|envoyé|enviado(?: el)?|fecha|inviato|verzonden|отправлено",
    "subject": "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|тема",
    "to": "to|cc|bcc|reply-to|importance|attachments|an|à|para|a|aan|кому",
}
_ANY_NAME = "|".join(f"(?P<{field}>{names})" for field, names in _HEADER_NAMES.items())
_HEADER = re.compile(rf"\*?(?:{_ANY_NAME})\s?:\*?", re.IGNORECASE)
_RECIPIENTS = re.compile(r"[@;]")  # on a line that carries on from "To:"
_WROTE = re.compile(
    r"(?:wrote|writes|a écrit|escribió|escreveu|ha scritto|написал\S*|"
    r"\b(?:schrieb|schreef|skrev)\b.{0,120})\s?:\Z"
)
_OPENS_ATTRIBUTION = re.compile(
    r"(?:-+ )?(?:On|Am|Le|El|Em|Il|Op|Den) .{0,30}\d|\d+[./-]\d+[./-]\d"
)
_TIME_OR_ADDRESS = re.compile(r"\d:\d\d|\w@\w")
_RULE = re.compile(r"[-_=*]{8,}")
_ADVERTISEMENT = re.compile(
    r"Sent (?:from|via|with) (?:my (?:\w+ ){0,3}(?i:iphone|ipad|android|blackberry|samsung|galaxy|"
    r"phone|smartphone|mobile)|Mail for|Yahoo Mail|Outlook|Proton ?Mail)[^,]{0,30}"
    r"|Get Outlook for .*"
)
_FAREWELL = re.compile(
    r"(?:(?:(?:best|kind|kindest|warm|with (?:best|kind)) )?(?:regards|wishes)|best|all the best|"
    r"(?:many )?thanks|thank you|cheers|(?:yours )?(?:sincerely|faithfully|truly))[,.!]?",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"(?=.*\bth(?:is|e) (?:\w+ )?(?:e-?mail|message|communication|transmission)\b)"
    r"(?=.*(?:intended (?:recipient|solely|only)|received th.{0,30} in error))"
    r"|.{0,60} mailing list\s+(?:-- )?\S+(?:@| at )|You received this message because",
    re.IGNORECASE,
)
_LONGEST_SIGNATURE = 10  # lines, unless the standard "-- " opens it
_LONGEST_HEADER = 20  # lines
_LONGEST_ATTRIBUTION = 3  # lines


class Section(NamedTuple):
    """The lines that the sender wrote, or those of a forwarded message with its header."""

    header: dict[str, str] | None
    lines: list[Line]


def is_reply(subject: str) -> bool:
    return _REPLY_SUBJECT.match(subject) is not None


def sections(lines: list[Line], subject: str, left_out: Omissions) -> Iterator[Section]:
    """Yield what the sender wrote, and then each message that is forwarded in the body."""
    header, forwards = None, 0
    while True:
        end, is_marked_forward = _end_of_sender_text(lines)
        sender_text = _without_quotes(lines[:end], left_out)
        yield Section(header, _without_signature(sender_text, left_out))
        if end == len(lines):
            return
        # With nothing above it and no message to answer, a header opens a memo or a forward.
        is_whole_body = not is_reply(subject) and not any(line.text.strip() for line in lines[:end])
        is_forward = is_marked_forward or is_whole_body or _FORWARD_SUBJECT.match(subject)
        forwards += 1
        if not is_forward or forwards > limits.DEEPEST_ATTACHMENT:
            left_out.add(_QUOTED)
            return
        header, lines = _forwarded(lines[end:])
        subject = header.get("subject", "")


def _end_of_sender_text(lines: list[Line]) -> tuple[int, bool]:
    """Find where another message starts that runs to the end, and whether it is a forward."""
    for at, line in enumerate(lines):
        if line.quote_level or not (text := line.text.strip()):
            continue
        if _FORWARD_MARK.fullmatch(text):
            return at, True
        if _REPLY_MARK.fullmatch(text) or _opens_header(lines, at):
            return at, False
        if _WROTE.search(text[-140:]) and not _is_quoted_next(lines, at + 1):
            start = _attribution_start(lines, at)
            attribution = " ".join(line.text for line in lines[start : at + 1]).strip()
            if _OPENS_ATTRIBUTION.match(attribution) and _TIME_OR_ADDRESS.search(attribution):
                return start, False
    return len(lines), False


def _opens_header(lines: list[Line], at: int) -> bool:
    if not _HEADER.match(lines[at].text.strip()):
        return False
    fields = set()
    for line in lines[at : at + _LONGEST_HEADER]:
        if found := _HEADER.match(line.text.strip()):
            fields.add(found.lastgroup)
        elif line.text.strip() and not _RECIPIENTS.search(line.text):
            break
    return "from" in fields and len(fields) >= 3


def _is_quoted_next(lines: list[Line], at: int) -> bool:
    following = (line for line in lines[at : at + 6] if line.text.strip() or line.quote_level)
    return next(following, Line("")).quote_level > 0


def _attribution_start(lines: list[Line], last: int) -> int:
    """Find the first line of "On 3 May, Bo wrote:", which may have been wrapped."""
    for at in range(last, max(-1, last - _LONGEST_ATTRIBUTION), -1):
        text = lines[at].text.strip()
        if not text or lines[at].quote_level or (at < last and text.endswith((".", "!", "?"))):
            break
        if _OPENS_ATTRIBUTION.match(text):
            return at
    return last


def _forwarded(lines: list[Line]) -> tuple[dict[str, str], list[Line]]:
    """Split a forwarded message into its header and its body. Some programs quote all of it."""
    start = 0 if _HEADER.match(lines[0].text.strip()) else 1
    if _is_quoted_next(lines, start):
        lines = [line._replace(quote_level=max(0, line.quote_level - 1)) for line in lines]
    header: dict[str, str] = {}
    for at in range(start, len(lines)):
        text = lines[at].text.strip()
        found = _HEADER.match(text)
        if found and (found.lastgroup == "to" or found.lastgroup not in header):
            header[found.lastgroup or ""] = text[found.end() :].strip()
        elif text and not (header and lines[at - 1].text.strip() and _RECIPIENTS.search(text)):
            return header, lines[at:]
    return header, []


def _without_quotes(lines: list[Line], left_out: Omissions) -> list[Line]:
    """Drop the quoted lines, and the line that says whose they are. Answers among them stay."""
    kept: list[Line] = []
    is_in_quote = False
    for line in lines:
        if not line.quote_level:
            kept.append(line)
            is_in_quote = is_in_quote and not line.text.strip()
        elif not is_in_quote:
            is_in_quote = True
            left_out.add(_QUOTED)
            _drop_attribution(kept)
            kept.append(Line(""))
    return kept


def _drop_attribution(lines: list[Line]) -> None:
    while lines and not lines[-1].text.strip():
        lines.pop()
    if not lines or not lines[-1].text.rstrip().endswith(":"):
        return
    start = _attribution_start(lines, len(lines) - 1)
    text = " ".join(line.text.strip() for line in lines[start:])
    has_sentence_before = re.search(r"[a-z]{3}[.!?] [A-Z]", text) and not _OPENS_ATTRIBUTION.match(
        text
    )
    if not has_sentence_before and (_WROTE.search(text) or _TIME_OR_ADDRESS.search(text)):
        del lines[start:]


def _without_signature(lines: list[Line], left_out: Omissions) -> list[Line]:
    kept: list[Line] = []
    at = 0
    while at < len(lines):
        if (end := _end_of_signature(lines, at)) > at:
            left_out.add(SIGNATURES)
            kept.append(Line(""))
            at = end
        else:
            kept.append(Line("") if _RULE.fullmatch(lines[at].text.strip()) else lines[at])
            at += 1
    return kept


def _end_of_signature(lines: list[Line], at: int) -> int:
    """Return where a signature ends that starts on this line. If none does, return `at`."""
    text = lines[at].text.strip()
    if not text:
        return at
    if text == "--":
        ahead = lines[at + 1 : at + 1 + 4 * _LONGEST_SIGNATURE]
        is_short = sum(bool(line.text.strip()) for line in ahead) <= _LONGEST_SIGNATURE
        return len(lines) if lines[at].text == "-- " or is_short else at
    if _ADVERTISEMENT.fullmatch(text):
        return at + 1
    if _FAREWELL.fullmatch(text):
        return _end_of_name_and_address(lines, at)
    above = lines[at - 1].text.strip() if at else ""
    if at and (not above or _RULE.fullmatch(above)):
        end = at
        while end < min(len(lines), at + 2 * _LONGEST_SIGNATURE) and lines[end].text.strip():
            end += 1
        if _DISCLAIMER.match(" ".join(line.text.strip() for line in lines[at:end])):
            return end
    return at


def _end_of_name_and_address(lines: list[Line], farewell: int) -> int:
    """Find the end of the short lines under "Best regards". A postscript is not among them."""
    end = farewell
    for at in range(farewell + 1, min(len(lines), farewell + 2 * _LONGEST_SIGNATURE)):
        words = lines[at].text.split()
        in_lower_case = sum(word.isalpha() and word.islower() for word in words)
        is_prose = in_lower_case > 2 or (in_lower_case and words[-1].endswith((".", "!", "?")))
        if is_prose or (in_lower_case and len(words) > 1 and end == farewell):
            break
        if words:
            end = at + 1
    return end
