"""Tells what people wrote in WhatsApp from what the app put in their name."""

import re

from models.importing.readers.fields import MENTION

APP_MARK = "\u200e"  # iOS writes it before each text of its own, in every language.

_MARKS = re.compile(r"[\u200e\u200f]")
_BRACKETED = r"<(?=[^<>]*[ :\x80-\U0010ffff])(?![\d/])[^<>=\n]{4,200}>"  # Not a tag or a heart.
# Any ending would take "I use node.js (sometimes)" for an attachment.
_ENDINGS = "jpe?g|png|webp|gif|mp[34]|3gp|mov|opus|ogg|m4a|aac|amr|pdf|vcf|docx?|xlsx?|pptx?|txt|csv|zip|apk"
_FILE_NAME = rf"[^\n/]{{1,200}}(?:-WA\d{{4}}\.\w*|\.(?i:{_ENDINGS}))"
_PLACEHOLDER = re.compile(
    rf"""{_BRACKETED}(?:\n|$)                                  # <Media omitted>, and maybe a caption
       | {_FILE_NAME}\ \([^\d()\n]{{2,30}}\)(?:\n|$)             # IMG-1.jpg (file attached), likewise
       | [^\n:]{{1,40}}:\ https://(?:maps\.google|foursquare)\.com/\S+$
       | [^\n:]{{1,20}}:\n.+(?:\n[^\n:]{{1,20}}:\ .*\(.*\d.*\))++$  # A poll, with each option's votes.
    """,
    re.VERBOSE,
)
_MAX_PLACEHOLDER_CHARS = 2_000
_DOCUMENT = re.compile(rf"{_FILE_NAME}(?: •)?")
_EDITED = re.compile(rf"\s(?!<[a-z]){_BRACKETED}$")
_NAMED_MENTION = re.compile(r"@\u2068[^\u2068\u2069\n]{0,100}\u2069")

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
_OMITTED = re.compile(
    rf"""(?: {_FILE_NAME} \ (?:•\ \d+\ \w+\ )? )?
         (?: image[mn]?|immagine|bild|afbeelding|görüntü|изображение|v[ií]d[eé]o|[aá]udio|sticker|figurinha
           | gif|do[ck]umento?|contact\ card )
         \ (?: omitted|omitid[oa]|ocultad[oa]|omess[oa]|omis|absente?|weggelassen|weggelaten|dahil\ edilmedi
             | отсутствует )
       | messages\ (?:and\ calls|to\ this|you\ send)\ .*end-to-end\ encrypt.*""",
    re.VERBOSE,
)
_MAX_NOTICE_CHARS = 200


def spoken(text: str, *, marked: bool) -> str:
    """The part of a message that its author wrote, which may be nothing.

    `marked` says that APP_MARK came before its date, as it does for an attachment on iOS.
    """
    if not text.isascii():
        opens_with_mark = text.lstrip("\u200f").startswith(APP_MARK)
        caption = text.partition(f" {APP_MARK}")[0]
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
