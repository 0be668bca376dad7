import struct
from datetime import datetime
from email.message import EmailMessage

import pytest
from compressed_rtf import compress
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from documents.made import chunks, pdf, text_at, text_of

from aiguillage import ChatEngine
from aiguillage.documents.originals import find_original, original_content
from aiguillage.documents.readers import attached_files
from aiguillage.errors import DocumentError

QUOTE = pdf(text_at(50, 700, "Le circulateur coûte 1 860 euros."))


def mail(body, subject="Travaux", **options):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize(("subtype", "body"), [("plain", "Prévu à 8 h."), ("html", "<p>Prévu à 8 h.</p>")])
def test_an_email_is_read_under_its_subject(subtype, body):
    message = EmailMessage()
    message["Subject"], message["Date"] = "Désembouage", "Thu, 17 Dec 2026 16:42:10 +0100"
    message.set_content(body, subtype=subtype, charset="latin-1", cte="quoted-printable")
    (chunk,) = chunks("a.eml", message.as_bytes())
    assert (chunk.heading, chunk.text) == ("Désembouage", "Date: 2026-12-17\nPrévu à 8 h.")


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b"  \n", b"\t\r\n", b"\r\r\n"])
def test_line_ends_that_were_changed_on_the_way_cut_no_word(ending):
    text = "L'intervention, déjà reportée à l'été, coûtera 1 860 € et sera réglée après réception. " * 2
    head, _, body = mail(f"{text.strip()}\n\nmerci", cte="quoted-printable").as_bytes().partition(b"\n\n")
    changed = (head + b"\n\n").replace(b"\n", ending.lstrip(b" \t")) + body.replace(b"\n", ending)
    assert text_of("a.eml", changed) == f"{text.strip()}\nmerci"


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("C'est le 14.\n\nLe 15/12/2026, Karim a écrit :\n> Est-ce bien le 7 ?", "plain"),
        ("Le 15/12/2026, Karim a écrit :\n> Est-ce bien le 7 ?\n\nC'est le 14.", "plain"),
        ("C'est le 14.\n\nDe : Karim\nEnvoyé : mardi\n\nEst-ce bien le 7 ?", "plain"),
        ("C'est le 14.\n-----Message d'origine-----\nEst-ce bien le 7 ?", "plain"),
        ("<p>C'est le 14.<div>Le 15 déc., Karim a écrit :</div><blockquote>Est-ce bien le 7 ?</blockquote>", "html"),
    ],
)
def test_quoted_history_is_set_apart(body, subtype):
    own, quoted = chunks("a.eml", mail(body, subtype=subtype).as_bytes())
    assert (own.heading, own.text) == ("Travaux", "C'est le 14.")
    assert (quoted.heading, quoted.text.endswith("le 7 ?")) == ("Travaux > Messages précédents (cités)", True)


def test_the_formatted_version_is_read_when_the_plain_one_would_mislead():
    message = mail("Prix : 9075")
    message.add_alternative("<p>Prix : <s>90</s>75", subtype="html")
    assert text_of("a.eml", message.as_bytes()) == "Prix : 75"


def with_attachments():
    message, forwarded = mail("Voici le devis."), mail("Le portail ouvre avec 4812.", "Code")
    message.add_attachment(QUOTE, "application", "pdf", filename="../devis.pdf")
    message.add_attachment(b"not a PDF", "application", "pdf", filename="cassé.pdf")
    message.add_attachment(b"logo", "image", "png", filename="logo.png", disposition="inline", cid="<logo>")
    message.add_attachment(forwarded)
    return message.as_bytes()


def test_attachments_are_documents_of_their_own(make_theme):
    folder = make_theme({"documents/re.eml": with_attachments(), "theme.yaml": "retrieval: {embedder: none}"})
    knowledge = ChatEngine(folder).knowledge
    report = knowledge.ingest()
    assert (report.added, list(report.problems)) == (
        ["re.eml", "re.eml/_devis.pdf", "re.eml/Code.eml"],
        ["re.eml/cassé.pdf"],
    )
    best = knowledge.search("circulateur")[0]
    assert (best.source, best.page, knowledge.search("portail")[0].source) == (
        "re.eml/_devis.pdf",
        1,
        "re.eml/Code.eml",
    )
    assert original_content(*find_original(knowledge.theme, best.source)) == QUOTE
    assert ([file.state for file in knowledge.files()].count("failed"), knowledge.ingest().unchanged) == (1, 1)
    with pytest.raises(DocumentError, match="Archive it instead"):
        knowledge.remove(best.source)
    knowledge.remove("re.eml")
    assert (knowledge.search("circulateur"), knowledge.files()) == ([], [])


@pytest.mark.parametrize("body", [{"text_body": "Prévu à 8 h."}, {"html_body": "<p>Prévu à 8 h.</p>"}])
def test_an_outlook_message(make_theme, tmp_path, body):
    from msgforge import Message

    message = Message(subject="Désembouage", to=[("karim@example.org", "Karim")], **body)
    (tmp_path / "devis.pdf").write_bytes(QUOTE)
    message.attach(str(tmp_path / "devis.pdf"))
    message.save(str(tmp_path / "a.msg"))
    (chunk,) = chunks("a.msg", content := (tmp_path / "a.msg").read_bytes())
    assert (chunk.heading, chunk.text.endswith("To: Karim\nAttachments: devis.pdf\nPrévu à 8 h.")) == (
        "Désembouage",
        True,
    )
    engine = ChatEngine(make_theme({"documents/a.msg": content, "theme.yaml": "retrieval: {embedder: none}"}))
    assert engine.search("circulateur")[0].source == "a.msg/devis.pdf"


def test_an_outlook_message_names_its_sender_and_only_those_it_is_to(monkeypatch):
    from msgforge import Message
    from oxmsg import Message as Saved

    people = {role: [(f"{name}@example.org", name)] for role, name in (("to", "Karim"), ("cc", "Ana"), ("bcc", "Eve"))}
    monkeypatch.setattr(Saved, "sender", "=?utf-8?q?Zo=C3=A9?=\r\n <zoe@example.org>")  # msgforge writes no headers
    text = text_of("a.msg", Message(subject="Devis", text_body="Prévu.", **people).as_bytes())
    assert text.endswith("From: Zoé <zoe@example.org>\nTo: Karim\nCc: Ana\nPrévu.")


def test_every_part_around_an_inline_attachment_is_read():
    mixed = mail("<p>Avant le plan.</p>", subtype="html")
    mixed.add_attachment(QUOTE, "application", "pdf", filename="plan.pdf", disposition="inline")
    mixed.add_attachment("<p>Le code est 4812.</p>", subtype="html", disposition="inline")
    versions = mail("Avant le plan.")
    versions.make_alternative()
    versions.attach(mixed)
    for message in (mixed, versions):
        assert text_of("a.eml", message.as_bytes()) == "Attachments: plan.pdf\nAvant le plan.\nLe code est 4812."


def test_an_invitation_gives_its_time_and_place_once():
    event = """BEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\nSUMMARY:Budget\nLOCATION:Salle Ver\n dun\\, 2e étage
DTSTART;TZID=Romance Standard Time:20260312T140000\nDURATION:PT90M\nEND:VEVENT\nEND:VCALENDAR\n"""
    message = mail("Merci de venir avec les devis.")
    message.add_alternative(event, subtype="calendar")
    message.add_attachment(event.encode(), "application", "ics", filename="invite.ics")
    assert text_of("a.eml", message.as_bytes()).split("\n") == [
        "Réunion : Budget",
        "Date et heure : 12 mars 2026, 14:00 – 15:30 (Europe/Paris)",
        "Lieu : Salle Verdun, 2e étage",
        "Merci de venir avec les devis.",
    ]


def test_winmail_gives_its_text_and_its_attachments():
    def attribute(level, tag, content):
        return struct.pack("<BII", level, tag, len(content)) + content + struct.pack("<H", sum(content) % 65536)

    rtf = compress(rb"{\rtf1\ansi Le code est 4812.}")
    named = struct.pack("<HH16xII", 0x000B, 0x8000, 1, 6) + "ab\0".encode("utf-16-le") + bytes(2 + 4)
    properties = b"\2\0\0\0" + named + struct.pack("<HHII", 0x0102, 0x1009, 1, len(rtf)) + rtf + bytes(-len(rtf) % 4)
    attributes = [(1, 0x69003, properties), (2, 0x69002, bytes(14)), (2, 0x18010, b"devis \xe9t\xe9.pdf\0")]
    packed = b"\x78\x9f\x3e\x22\1\0" + b"".join(attribute(*one) for one in [*attributes, (2, 0x6800F, QUOTE)])
    message = mail("")
    message.add_attachment(packed, "application", "ms-tnef", filename="winmail.dat")
    for name, content in (("a.eml", message.as_bytes()), ("winmail.dat", packed)):
        assert text_of(name, content) == "Attachments: devis été.pdf\nLe code est 4812."
        assert attached_files(name, content) == {"devis été.pdf": QUOTE}


def test_a_signed_message_is_read_and_an_encrypted_one_is_refused():
    key, name = rsa.generate_private_key(65537, 2048), x509.Name.from_rfc4514_string("CN=Karim")
    days = datetime(2026, 1, 1), datetime(2027, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *days).sign(key, hashes.SHA256())
    content = mail("Le code est 4812.").as_bytes()
    signer = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(certificate, key, hashes.SHA256())
    sealer = pkcs7.PKCS7EnvelopeBuilder().set_data(content).add_recipient(certificate)
    signed, sealed = (
        mail(wrapped, maintype="application", subtype="pkcs7-mime", filename="smime.p7m").as_bytes()
        for wrapped in (signer.sign(Encoding.DER, []), sealer.encrypt(Encoding.DER, []))
    )
    beside = b"Subject: Code\n" + signer.sign(Encoding.SMIME, [pkcs7.PKCS7Options.DetachedSignature])
    assert text_of("a.eml", signed) == text_of("a.eml", beside) == "Le code est 4812."
    with pytest.raises(DocumentError, match="encrypted"):
        text_of("a.eml", sealed)
