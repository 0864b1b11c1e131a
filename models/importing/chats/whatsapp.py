"""WhatsApp's "Export chat", from Android or iOS, as text or in a zip.

Dates are never parsed, so their order and language do not matter.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from models.errors import BadInput
from models.importing.authors import AuthorNames
from models.importing.files.bundle import Bundle, reading_member
from models.importing.files.fields import MENTION
from models.importing.files.refusals import is_program_log
from models.importing.files.source import Skip, Source
from models.importing.fingerprints import DatedMessage
from models.message import MAX_MESSAGE_CHARS, Message, Origin
from models.patterns import lazy_re

_MAX_BODY_CHARS = 2 * MAX_MESSAGE_CHARS  # A longer message is skipped anyway.
_MAX_TITLE_LINES = 5
_MAX_TEXT_FILES = 100  # In a zip. Each is opened to see whether it is a chat.

_APP_MARK = "\u200e"  # iOS writes it before each text of its own, in every language.
_ANY_MARK = r"[\u200e\u200f\u202a-\u202e\ufeff]"
_WORDS = r"[^\d\n\[\]<>:]"  # Such as ", ", " klo ", " p. m." or "오전".
_DATE = rf"""(?: \d{{1,4}} {_ANY_MARK}?[-/.년年]\ ? \d{{1,2}} {_ANY_MARK}?[-/.월月]\ ? \d{{1,4}}
               | \d{{1,2}}\.?\ (?:de\ )?[^\W\d]{{3,10}}\.?(?:\ (?:de\ )?\d{{4}})?
               | \d{{1,2}} [/.] \d{{1,2}} \.? (?=,)  # Copied messages have no year.
               | [^\W\d]{{3}}\ \d{{1,2}}(?:,\ \d{{4}})? (?=,) )"""
_TIME = r"\d{1,2} (?:[:.]|\ h\ ) \d\d (?:[:.]\d\d)?"
_STAMP = rf"(?: {_DATE} {_WORDS}{{1,16}} {_TIME} | {_WORDS}{{0,4}} {_TIME} {_WORDS}{{1,10}} {_DATE} )"
_HEADER = lazy_re(
    rf"""(?P<marks> {_ANY_MARK}{{0,4}} )
         (?: \[ (?P<ios> {_ANY_MARK}? {_STAMP} {_WORDS}{{0,16}} ) \]
           | (?P<android> {_STAMP} {_WORDS}{{0,16}}? ) \s[-–]
           | (?P<old_ios> (?!\d{{4}}-) {_STAMP} (?:\s[AaPp][Mm])? ) : )
         \s""",
    re.VERBOSE,
)
_AUTHOR = lazy_re(r"([^\n]{1,60}?):(?:\s|$)")
_QUOTATION_MARK = lazy_re(r'(?<!\w)["“”„«»]|["“”„«»](?!\w)')
_SIGN_OF_WHATSAPP = lazy_re(rf"(?i:whatsapp|end-to-end)|{_APP_MARK}|: <[^<>\n]+>\n")


# What the app writes in people's names.
_MARKS = lazy_re(r"[\u200e\u200f]")
_BRACKETED = r"<(?=[^<>]*[ :\x80-\U0010ffff])(?![\d/])[^<>=\n]{4,200}>"  # Not a tag or a heart.
# Any ending would take "I use node.js (sometimes)" for an attachment.
_ENDINGS = "jpe?g|png|webp|gif|mp[34]|3gp|mov|opus|ogg|m4a|aac|amr|pdf|vcf|docx?|xlsx?|pptx?|txt|csv|zip|apk"
_FILE_NAME = rf"[^\n/]{{1,200}}(?:-WA\d{{4}}\.\w*|\.(?i:{_ENDINGS}))"
_PLACEHOLDER = lazy_re(
    rf"""{_BRACKETED}(?:\n|$)                                  # <Media omitted>, and maybe a caption
       | {_FILE_NAME}\ \([^\d()\n]{{2,30}}\)(?:\n|$)             # IMG-1.jpg (file attached), likewise
       | [^\n:]{{1,40}}:\ https://(?:maps\.google|foursquare)\.com/\S+$
       | [^\n:]{{1,20}}:\n.+(?:\n[^\n:]{{1,20}}:\ .*\(.*\d.*\))++$  # A poll, with each option's votes.
    """,
    re.VERBOSE,
)
_MAX_PLACEHOLDER_CHARS = 2_000
_DOCUMENT = lazy_re(rf"{_FILE_NAME}(?: •)?")
_EDITED = lazy_re(rf"\s(?!<[a-z]){_BRACKETED}$")
_NAMED_MENTION = lazy_re(r"@\u2068[^\u2068\u2069\n]{0,100}\u2069")

# Android marks these in no way, so only their words tell them.
_UNMARKED = """
    null | this message was deleted | you deleted this message | message deleted
    missed voice call | missed video call | missed group voice call | missed group video call
    live location shared | waiting for this message | waiting for this message. this may take a while
    diese nachricht wurde gelöscht | du hast diese nachricht gelöscht
    verpasster sprachanruf | verpasster videoanruf | live-standort wird geteilt
    se eliminó este mensaje | este mensaje fue eliminado | eliminaste este mensaje
    llamada perdida | llamada de voz perdida | videollamada perdida | ubicación en tiempo real compartida
    mensagem apagada | esta mensagem foi apagada | essa mensagem foi apagada | você apagou esta mensagem
    apagou esta mensagem | chamada de voz perdida | chamada de vídeo perdida
    ce message a été supprimé | vous avez supprimé ce message | appel vocal manqué | appel vidéo manqué
    questo messaggio è stato eliminato | hai eliminato questo messaggio
    chiamata vocale persa | videochiamata persa
    dit bericht is verwijderd | je hebt dit bericht verwijderd | u hebt dit bericht verwijderd
    gemiste spraakoproep | gemiste video-oproep | gemiste videogesprek
    ta wiadomość została usunięta | wiadomość została usunięta | usunąłeś(-ęłaś) tę wiadomość
    bu mesaj silindi | bu mesajı sildiniz | cevapsız sesli arama | cevapsız görüntülü arama
    pesan ini telah dihapus | pesan ini dihapus | anda telah menghapus pesan ini | anda menghapus pesan ini
    panggilan suara tak terjawab | panggilan video tak terjawab | tin nhắn này đã bị xóa
    данное сообщение удалено | это сообщение было удалено | вы удалили данное сообщение
    вы удалили это сообщение | пропущенный аудиозвонок | пропущенный видеозвонок
    пропущенный голосовой вызов
    تم حذف هذه الرسالة | لقد حذفت هذه الرسالة | مكالمة صوتية فائتة | مكالمة فيديو فائتة
    הודעה זו נמחקה | מחקת את ההודעה הזו | यह संदेश हटा दिया गया | आपने यह संदेश हटा दिया
    ข้อความนี้ถูกลบแล้ว | このメッセージは削除されました | メッセージを削除しました
    이 메시지는 삭제되었습니다 | 삭제된 메시지입니다
    此消息已删除 | 此消息已被删除 | 此訊息已刪除 | 你已刪除這則訊息
"""
_NOTICES = frozenset(phrase.strip() for phrase in re.split(r"[|\n]", _UNMARKED.strip()))
# An editor, or copying and pasting, can take the marks out of an export from iOS.
_OMITTED = lazy_re(
    rf"""(?: {_FILE_NAME} \ (?:•\ \d+\ \w+\ )? )?
         (?: image[mn]?|immagine|bild|afbeelding|görüntü|изображение|v[ií]d[eé]o|[aá]udio|sticker|figurinha
           | gif|do[ck]umento?|contact\ card )
         \ (?: omitted|omitid[oa]|ocultad[oa]|omess[oa]|omis|absente?|weggelassen|weggelaten|dahil\ edilmedi
             | отсутствует )
       | messages\ (?:and\ calls|to\ this|you\ send)\ .*end-to-end\ encrypt.*""",
    re.VERBOSE,
)
_MAX_NOTICE_CHARS = 200


def recognises(source: Source) -> bool:
    """Whether a file opens with dated lines that have authors."""
    lines = [line for line in source.head.split("\n") if line.strip()]
    if not any(map(_HEADER.match, lines[:_MAX_TITLE_LINES])):
        return False
    headers = list(filter(None, map(_HEADER.match, lines)))
    if is_program_log([header.string for header in headers]):
        return False
    if _HEADER.match(lines[0]) and _SIGN_OF_WHATSAPP.search(source.head):
        return True  # A large group can open with thousands of notices.
    # Prose may hold a dated line or two, and a diary's lines have no authors.
    with_author = sum(_author(header) is not None for header in headers)
    return with_author >= len(headers) / 2 and (headers[0].string == lines[0] or with_author > len(lines) / 4)


def read(source: Source) -> Iterator[Message]:
    """Yields what people wrote, and counts the notices and attachments."""
    return _read_chat(source, AuthorNames())


def is_zipped_chat(source: Source) -> bool:
    """Whether a zip file holds a chat."""
    if not 0 < sum(map(_is_text_file, Bundle(source).names())) <= _MAX_TEXT_FILES:
        return False
    with Bundle(source).open(_is_text_file) as members:
        return any(map(_is_chat, members.values()))


def read_zip(source: Source) -> Iterator[Message]:
    """Yields the messages of the chats in a zip. The attachments beside them are left alone."""
    people = AuthorNames()
    with Bundle(source).open(_is_text_file) as members:
        chats = list(filter(_is_chat, members.values()))
        for chat in chats:
            chat.limits = replace(chat.limits, lines=chat.limits.lines // len(chats))
            with reading_member(chat):
                yield from _read_chat(chat, people)


def _is_text_file(name: str) -> bool:
    return name.lower().endswith(".txt") and not name.startswith("__MACOSX/")


def _is_chat(member: Source) -> bool:
    with suppress(BadInput), reading_member(member):  # An attachment may hold anything.
        return recognises(member)
    return False


def _read_chat(chat: Source, people: AuthorNames) -> Iterator[Message]:
    for header, more in _entries(chat):
        author = _author(header)
        if author is None:
            chat.skipped[Skip.SYSTEM] += 1
            continue
        written = (header.string[author.end() :] + more)[:_MAX_BODY_CHARS].strip()
        if text := written_by_author(written, marked=_APP_MARK in header["marks"]):
            yield DatedMessage(
                text,
                author=people.name(author[1]),
                origin=Origin.FILE,
                date=header["android"] or header["ios"] or header["old_ios"],
                author_varies=True,  # Each phone has its own names for its contacts.
            )
        else:
            chat.skipped[Skip.NO_TEXT] += 1


def _entries(chat: Source) -> Iterator[tuple[re.Match[str], str]]:
    """Yields each dated line, with the lines that continue it."""
    header, more = None, ""
    for line in chat.lines():
        if next_header := _HEADER.match(line):
            if header:
                yield header, more
            header, more = next_header, ""
        elif len(more) <= _MAX_BODY_CHARS:
            more += line[:_MAX_BODY_CHARS]
    if header:
        yield header, more


def _author(header: re.Match[str]) -> re.Match[str] | None:
    """Matches the name after a date. A notice has none, though a subject that it quotes may hold a colon."""
    author = _AUTHOR.match(header.string, header.end())
    if author and len(_QUOTATION_MARK.findall(author[1])) % 2 == 0:
        return author
    return None


def written_by_author(text: str, *, marked: bool = False) -> str:
    """Returns a message without the app's notices and placeholders, which may leave nothing.

    `marked` says that _APP_MARK came before its date, as it does for an attachment on iOS.
    """
    if not text.isascii():
        opens_with_mark = text.lstrip("\u200f").startswith(_APP_MARK)
        caption = text.partition(f" {_APP_MARK}")[0]
        if marked and caption != text:
            text = "" if _DOCUMENT.fullmatch(caption) else caption
        text = _NAMED_MENTION.sub(MENTION, _MARKS.sub("", text))
        if opens_with_mark and not _PLACEHOLDER.match(text[:_MAX_PLACEHOLDER_CHARS]):
            return ""
    if placeholder := _PLACEHOLDER.match(text[:_MAX_PLACEHOLDER_CHARS]):
        caption = text[placeholder.end() :]
        text = "" if _DOCUMENT.fullmatch(caption) else caption
    if text.endswith(">"):
        text = _EDITED.sub("", text)
    if len(text) <= _MAX_NOTICE_CHARS:
        words = text.lower().rstrip(".。 ")
        if words in _NOTICES or _OMITTED.fullmatch(words):
            return ""
    return text
