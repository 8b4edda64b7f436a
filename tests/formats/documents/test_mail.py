"""Messages and mailboxes."""

from email.message import EmailMessage
from pathlib import Path

import pytest
from office import docx, paragraph

import whodid

DATE = "Tue, 05 Mar 2024 09:30:00 +0100"
LONG = "Zoë confirmed that the harbour office in Århus had cancelled the last ferry of the evening."


def message(body, subject="Re: ferry", **content):
    mail = EmailMessage()
    mail["From"], mail["Subject"], mail["Date"] = "Zoë <zoe@example.org>", subject, DATE
    mail.set_content(body, **content)
    return mail


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_the_body_is_decoded_and_carries_the_header(cte, charset, sentences_of):
    (sentence,) = sentences_of("a.eml", bytes(message(LONG, "Færge", cte=cte, charset=charset)))
    assert sentence.text == LONG
    assert sentence.extra == {
        "date": "2024-03-05T09:30:00+01:00",
        "from": "Zoë <zoe@example.org>",
        "subject": "Færge",
    }


@pytest.mark.parametrize(
    ("plain", "html"),
    [
        ("The ferry left.", "<p>The ferry <b>left</b>."),
        ("", "<p>The ferry left."),
        ("Please view this message as HTML.", "<p>The ferry left."),
        (
            "The <https://a.example/> ferry <https://b.example/> left <https://c.example/>.",
            "<p><a href=a>The</a> <a href=b>ferry</a> <a href=c>left</a>.",
        ),
        ("The ferry sank left.", "<p>The ferry <s>sank</s> left."),
        ("", '<p>The ferry left.<p>Bo wrote:<blockquote type="cite">Did it?</blockquote>'),
    ],
)
def test_one_copy_of_the_body_is_read(plain, html, texts_of):
    mail = message(plain)
    mail.add_alternative(html, subtype="html")
    assert texts_of("a.eml", bytes(mail)) == ["The ferry left."]


@pytest.mark.parametrize(
    "rest",
    [
        "On Mon, 4 Mar 2024 at 17:02, Bo Ek\n<bo@example.org> wrote:\n\n> It sank.\n>> Did it?",
        "Am 04.03.24 um 17:02 schrieb Bo:\n> Es sank.",
        "On Mon, 4 Mar 2024 at 17:02, Bo wrote:\n\nIt sank.",
        "-----Original Message-----\nFrom: Bo\n\nIt sank.",
        "____________\nFrom: Bo\nSent: Monday, March 4, 2024 5:02 PM\nTo: Zoë\n\nIt sank.",
        "-- \nZoë Berg\nWe move what you make.",
        "Kind regards,\n\nZoë Berg\nHead of Shipping\n+45 555 0100",
        "Sent from my iPhone",
        "This email is confidential. If you are not the intended recipient, delete it.",
    ],
    ids=lambda text: text[:20],
)
def test_quoted_replies_and_signatures_are_left_out_and_counted(rest, texts_of, caplog):
    assert texts_of("a.eml", bytes(message(f"The ferry left.\n\n{rest}"))) == ["The ferry left."]
    assert "Left out: " in caplog.text


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ("> Did it leave?\nIt left.\n> And Bo?\nBo stayed.", ["It left.", "Bo stayed."]),
        (
            "On 3 May the auditor wrote:\n\nCash is low.",
            ["On 3 May the auditor wrote:", "Cash is low."],
        ),
        ("Thanks,\nZoë\n\nThe pump broke again.", ["The pump broke again."]),
        ("Thanks.\nBo fixed it", ["Thanks.", "Bo fixed it"]),
    ],
)
def test_the_senders_own_words_stay(body, seen, texts_of):
    assert texts_of("a.eml", bytes(message(body))) == seen


@pytest.mark.parametrize(
    ("delsp", "body"), [("no", "Bo \nSold \nIt."), ("yes", "Bo  \nSo \nld It.")]
)
def test_flowed_lines_are_joined(delsp, body, sentences_of):
    mail = message(body, params={"format": "flowed", "delsp": delsp})
    assert [sentence.text for sentence in sentences_of("a.eml", bytes(mail))] == ["Bo Sold It."]


@pytest.mark.parametrize(
    "forward",
    [
        "--- Forwarded message ---\nFrom: Bo\nDate: Fri, Feb 2, 2024 at 5:02 PM\n\nIt sank.",
        "Begin forwarded message:\n\n> From: Bo\n> Date: 2 February 2024 at 5:02 PM\n>\n> It sank.",
        "From: Bo\nSent: Friday, February 2, 2024 5:02 PM\nSubject: ferry\n\nIt sank.",
    ],
    ids=["Gmail", "Apple", "Outlook"],
)
def test_a_forwarded_message_is_a_document_with_its_own_date(forward, sentences_of):
    covering, forwarded = sentences_of(
        "a.eml", bytes(message(f"Read this.\n\n{forward}", "Fw: ferry"))
    )
    assert (covering.text, forwarded.text) == ("Read this.", "It sank.")
    assert (forwarded.extra["date"], Path(forwarded.document).name) == ("2024-02-02", "forwarded-1")


def test_each_readable_attachment_is_a_document(sentences_of, caplog):
    mail = message("Read these.")
    mail.add_attachment(
        docx(paragraph("It sank.")), "application", "octet-stream", filename="ü.docx"
    )
    mail.add_attachment("Паром ушёл.", charset="koi8-r", filename="log.txt")
    mail.add_attachment("Bo swam.", filename="log.txt")
    mail.add_attachment(b"\x89PNG", "image", "png", filename="pier.png")
    mail.add_attachment(message("We left."))
    first, *attached = sentences_of("a.eml", bytes(mail))
    assert first.text == "Read these."
    assert [(Path(sentence.document).name, sentence.text) for sentence in attached] == [
        ("ü.docx", "It sank."),
        ("log.txt", "Паром ушёл."),
        ("3-log.txt", "Bo swam."),
        ("attachment-5.eml", "We left."),
    ]
    assert "attachments that cannot be read (1)" in caplog.text


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_message_of_a_mailbox_is_a_document_with_its_lines(line_end, sentences_of):
    opening = "From zoe@example.org Tue Mar  5 09:30:00 2024\nFrom: Zoe\nSubject: ferry\n\n"
    box = f"{opening}It left.\n\nFrom 9:30 we waited.\n\n{opening}>From there it sank.\n"
    sentences = sentences_of("Inbox", box.replace("\n", line_end))
    assert [(Path(s.document).name, s.place.line, s.text) for s in sentences] == [
        ("Inbox:1", 5, "It left."),
        ("Inbox:1", 7, "From 9:30 we waited."),
        ("Inbox:2", 13, "From there it sank."),
    ]


def nested(depth):
    return "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(depth))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (nested(100), "nested past the limit"),
        (nested(1) + "\nIt sank.\n--0\n" * 6000, "limit of 1,000 attachments"),
        ("Content-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
        ("Content-Type: multipart/mixed; boundary=a\n\nIt sank.", "parts of this message"),
    ],
    ids=["deep", "wide", "encrypted", "cut"],
)
def test_a_message_that_cannot_be_read_is_named_with_its_cause(content, cause, texts_of):
    with pytest.raises(whodid.WhodidError, match=f"a.eml:1: .*{cause}"):
        texts_of("a.eml", content)


def test_a_page_that_a_browser_saved_as_mail_is_read_as_a_page(texts_of):
    saved = "From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: text/html\n\n"
    assert texts_of("a.mhtml", f"{saved}<nav>Log in</nav><p>It sank.") == ["It sank."]


def test_a_mailbox_with_the_line_endings_of_an_old_mac_is_named(texts_of):
    with pytest.raises(whodid.WhodidError, match="bare carriage return"):
        texts_of("a.mbox", "From a Tue Mar  5 09:30:00 2024\rSubject: a\r\rIt sank.\r")


@pytest.mark.parametrize(("saved", "given"), [("utf-16", None), ("utf-16-le", "utf-16-le")])
def test_a_message_that_was_saved_again_as_utf_16(saved, given, texts_of):
    content = f"Subject: a\nContent-Type: text/plain; charset=iso-8859-1\n\n{LONG}"
    assert texts_of("a.eml", content.encode(saved), encoding=given) == [LONG]
