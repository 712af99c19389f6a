"""Take HTML, forum tags and links out of a text, and leave what a reader would see."""

import html
import re
from html.parser import HTMLParser

MAX_MARKUP_LENGTH = 100_000  # characters of a cell that are parsed

# A closing tag, a tag with an attribute, or one that needs no closing. So "a < b > c" and "<NAME>" are not HTML.
HTML_TAG = r"</[a-z][a-z0-9:]*>|<[a-z][a-z0-9:]*\s+[a-z:-]+=|<(?:br|hr|p|li|div)\s*/?>|<!--"
ENTITY = r"&#?[a-z0-9]{2,8};"
FORUM_TAG = r"\[/?(?:b|i|u|url|img|quote|code|color|size|font|list)(?:=[^\]\n]{0,500})?\]"
LINK_START = r"https?://|ftp://|www\.|mailto:|cid:"
LINK_WITHOUT_SCHEME = r"\.(?:com|org|net|io|co|ly|be|gl|me|uk|de)/"
ANY_SIGN = "|".join([HTML_TAG, ENTITY, FORUM_TAG, LINK_START, LINK_WITHOUT_SCHEME])

_HTML_TAG = re.compile(HTML_TAG, re.IGNORECASE)
_ENTITY = re.compile(ENTITY, re.IGNORECASE)
_FORUM_TAG = re.compile(FORUM_TAG, re.IGNORECASE)
# A link ends before a space, a bracket or a script without spaces, and leaves its sentence the last mark.
_LINK = re.compile(
    rf"(?<![a-z0-9.-])(?:{LINK_START}|[a-z0-9.-]+{LINK_WITHOUT_SCHEME})[^\s<>\"\])\u0e00-\uffff]*(?<![.,;!?])",
    re.IGNORECASE | re.ASCII,  # or the range, which has the Kelvin sign, would take in "k"
)
UNSEEN_TAGS = {"style", "script", "title", "xml"}
INLINE_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "font", "sub", "sup", "code", "mark", "small", "wbr"}


class _VisibleText(HTMLParser):
    """Collects the text between tags, with a line break for each block."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_unseen = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_unseen = tag in UNSEEN_TAGS

    def handle_endtag(self, tag: str) -> None:
        self._is_unseen = False
        if tag not in INLINE_TAGS:
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.parts.append(data)


def without_markup(text: str) -> str:
    """Return the words that a reader sees, without links. A text of links alone keeps them.

    >>> without_markup("<p>Fish &amp; chips</p><p>See https://example.org/menu?day=2</p>").split()
    ['Fish', '&', 'chips', 'See']
    """
    text = text[:MAX_MARKUP_LENGTH]
    if not _HTML_TAG.search(text):  # its tags may have been escaped
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if _HTML_TAG.search(text):
        parser = _VisibleText()
        # It raises on an unknown "<![". A last tag ends the text, since `close` is slow where tags are left open.
        parser.feed(text.replace("<![", "<!") + "<br>")
        text = "".join(parser.parts)
    text = _FORUM_TAG.sub(" ", text).replace("\xa0", " ")
    without_links = _LINK.sub("", text)
    return (without_links if any(map(str.isalnum, without_links)) else text).strip()
