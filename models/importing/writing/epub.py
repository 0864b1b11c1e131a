"""An EPUB book: a zip of HTML chapters, with a package file that gives their order."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from models.errors import BadInput
from models.importing.files.bundle import Bundle, reading_member
from models.importing.files.source import Source
from models.importing.writing import web_page
from models.importing.writing.markup import Paragraph, check_tag_count, xml_events
from models.patterns import lazy_re

_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"
_MAX_INDEX_BYTES = 5_000_000  # Of a file that lists the book's parts, which is held in memory.
_MAX_CHAPTERS = 10_000  # Each takes a millisecond to open, even if it is empty.
_MAX_COPYRIGHT_PAGE_BYTES = 6_000  # More could take a short story with its notice for such a page.
_COPYRIGHT_SIGNS = lazy_re(r"(©|&copy;|&#169;)|(\bISBN\b)|(?i:(all rights reserved))")
_HTML_TYPES = ("application/xhtml+xml", "text/html")
_NOT_THE_BOOK = ("cover", "title-page", "toc", "copyright-page", "colophon", "index", "loi", "lot", "notes")
_NOT_THE_BOOK_FILE = lazy_re(
    r"(.*[/_-])?(toc|nav|(un)?copyright|licen[cs]e|colophon|imprint|genindex)\.\w+", re.I
)


def recognises(source: Source) -> bool:
    """Whether a zip file is an EPUB book."""
    return _CONTAINER in Bundle(source).names()


def paragraphs(source: Source) -> Iterator[Paragraph]:
    """Yields the paragraphs in reading order. Raises BadInput if the book is locked, damaged or too large."""
    paths = _chapter_paths(source)
    if len(paths) > _MAX_CHAPTERS:
        raise BadInput(f"is an EPUB book of more than {_MAX_CHAPTERS:,} chapters")
    wanted = set(paths)
    if wanted & _encrypted_paths(source):
        raise BadInput("is an EPUB book locked with DRM; use a copy without it")
    with Bundle(source).open(wanted.__contains__) as chapters:
        for path in paths:
            if path not in chapters:
                raise BadInput(f"is an EPUB book that lacks its chapter {path[:100]}")
        check_tag_count(source, chapters.values())
        for path in paths:
            with reading_member(chapters[path]):
                _require_markup(chapters[path])
                if not (len(paths) > 2 and _is_copyright_page(chapters[path])):
                    yield from web_page.read_paragraphs(chapters[path], is_page=False)
        source.text_chars = sum(chapter.text_chars for chapter in chapters.values())


def _chapter_paths(source: Source) -> list[str]:
    """Returns the paths of the chapters in reading order, each once, without the contents and the like."""
    roots = (tag.get("full-path", "") for name, tag in _tags(source, _CONTAINER) if name == "rootfile")
    package = "".join(islice(roots, 1))
    folder = posixpath.dirname(package)
    path_of, spine, left_out = {}, [], set()
    for name, tag in _tags(source, package):
        path = _path_of(folder, tag.get("href", ""))
        if name == "item" and tag.get("media-type") in _HTML_TYPES:
            path_of[tag.get("id")] = path
            if "nav" in tag.get("properties", "").split():
                left_out.add(path)
        elif name == "itemref" and tag.get("linear") != "no":
            spine.append(tag.get("idref"))
        # A reference with "#" is to a part of a file, which may hold chapters too.
        elif name == "reference" and tag.get("type") in _NOT_THE_BOOK and "#" not in tag.get("href", ""):
            left_out.add(path)
    paths = list(dict.fromkeys(path_of[id] for id in spine if id in path_of))
    kept = [path for path in paths if path not in left_out and not _NOT_THE_BOOK_FILE.fullmatch(path)]
    return kept or paths


def _encrypted_paths(source: Source) -> set[str]:
    """Returns the paths of the encrypted files. Many books without DRM list their fonts there."""
    if _ENCRYPTION not in Bundle(source).names():
        return set()
    tags = _tags(source, _ENCRYPTION)
    return {_path_of("", tag.get("URI", "")) for name, tag in tags if name == "CipherReference"}


def _require_markup(chapter: Source) -> None:
    """Raises BadInput if a chapter is not HTML. Some shops encrypt chapters without listing them."""
    with chapter.open_bytes() as stream:
        start = stream.read(1_000).translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip()
    if start and not re.match(rb"<[?!]?[a-zA-Z-]", start):
        raise BadInput("is damaged, or locked with DRM; use a copy without it")


def _is_copyright_page(chapter: Source) -> bool:
    """Whether a part that the book does not mark as its copyright page reads as one."""
    if chapter.limits.unpacked_bytes > _MAX_COPYRIGHT_PAGE_BYTES:
        return False
    return len({sign.lastindex for sign in _COPYRIGHT_SIGNS.finditer(chapter.head)}) > 1


def _tags(source: Source, path: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yields the name and attributes of each element in one of the files that list the book's parts."""
    with Bundle(source).open(path.__eq__) as members:
        if path not in members:
            raise BadInput("is an EPUB book that lacks its list of chapters")
        with reading_member(members[path]):
            if members[path].limits.unpacked_bytes > _MAX_INDEX_BYTES:
                raise BadInput(f"is larger than {_MAX_INDEX_BYTES:,} bytes")
            yield from ((name, tag) for name, tag in xml_events(members[path]) if isinstance(tag, dict))


def _path_of(folder: str, address: str) -> str:
    """Returns the path that an address names. It is only ever looked up among the zip's own files."""
    return posixpath.normpath(posixpath.join(folder, unquote(address.partition("#")[0]))).lstrip("/")
