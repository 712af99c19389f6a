"""Tell the stock ways of saying nothing, such as "No comment", from short answers, such as "No parking"."""

import re

MAX_LENGTH = 50  # characters

# An English one has a denial, and besides that only empty words.
DENIAL = re.compile(r"no|nope|nah|not|none|nothing|nil|null|na|dont|cant|cannot|dunno|idk|unsure|unknown|skip|pass")
EMPTY_WORD = re.compile(
    r"i|im|ive|am|do|does|can|have|has|got|would|id|it|is|there|that|this|the|to|of|at|in|for|any|anything|all|else"
    r"|more|much|further|other|additional|really|particular|specific|special|right|now|moment|yet|so|far|thanks"
    r"|thank|you|sorry|comments?|remarks?|answer|response|opinion|ideas?|clue|suggestions?|feedback|add|say|report"
    r"|mention|know|think|sure|comes?|mind|applicable|apply|prefer|rather"
)
IN_OTHER_LANGUAGES = re.compile(
    r"nein|nichts|keine?|ka|kein kommentar|keine (?:angabe|ahnung|anmerkungen)|(?:ich )?wei(?:ß|ss) (?:ich )?nicht"
    r"|non|rien|ras|aucune?|rien à (?:dire|ajouter|signaler)|(?:sans|pas de|aucun) commentaires?|(?:je )?ne sais pas"
    r"|nada|ningun[oa]|(?:sin|ningún) comentarios?|no (?:lo )?s[eé]|no aplica|nada que (?:añadir|agregar|decir)"
    r"|não|nenhuma?|não sei|sem comentários?|niente|nulla|nessuno|non (?:lo )?so|nessun commento"
    r"|nee|niets|geen|nvt|geen (?:idee|commentaar|mening)|weet (?:ik )?niet|нет|ничего|не знаю|без комментариев"
    r"|无|没有|暂无|不知道|没意见|なし|特になし|特にありません|わからない|없음|없습니다"
)
SKIPPED = re.compile(r"['’/.]| at this time\b")  # the marks are those within "don't" and "n/a"


def is_non_answer(text: str) -> bool:
    """Tell whether a text says only that there is nothing to say.

    >>> [is_non_answer(text) for text in ["Nothing to add.", "N/A", "???", "No parking", "Nothing works"]]
    [True, True, True, False, False]
    """
    if text.isascii() and not any(map(str.isalnum, text)):
        return True
    words = re.findall(r"\w+", SKIPPED.sub("", text.lower()))
    telling = [word for word in words if not EMPTY_WORD.fullmatch(word)]
    is_denial = bool(telling) and all(map(DENIAL.fullmatch, telling))
    return is_denial or bool(IN_OTHER_LANGUAGES.fullmatch(" ".join(words)))
