"""What counts as a name, and how names are compared."""

import unicodedata

from anyascii import anyascii

from gallery.errors import OperationRejectedError

MAX_NAME_LENGTH = 150
# They reorder the text around a name, so that one name can be made to read as another.
BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_REMOVE_APOSTROPHES = str.maketrans("", "", "'`´‘’ʻʼ")


def clean_name(text: str) -> str:
    """The name as it is stored: composed and trimmed, and otherwise as given."""
    name = unicodedata.normalize("NFC", text).strip()
    if all(unicodedata.category(character) in ("Cf", "Zs") for character in name):
        raise OperationRejectedError("A name cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise OperationRejectedError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(character) == "Cs" for character in name):  # as Python reads a Latin-1 file name
        raise OperationRejectedError("A name must be encoded as UTF-8.")
    if any(unicodedata.category(c) in ("Cc", "Zl", "Zp") or c in BIDI_CONTROLS for c in name):
        raise OperationRejectedError("A name cannot contain control characters or line breaks.")
    return name


def normalise_search_text(text: str) -> str:
    """The text without case, accents or apostrophes, for searching and sorting: SQLite folds only ASCII.

    `Person.normalised_name` stores the result, so a change here needs a migration.
    """
    decomposed = unicodedata.normalize("NFKD", text.translate(_REMOVE_APOSTROPHES)).casefold()
    return "".join(map(_fold_character, decomposed))


def _fold_character(character: str) -> str:
    if unicodedata.combining(character):
        return ""
    # Letters such as ø, ł and đ have no decomposition. Other scripts stay, or a search for 李 would find Lisa.
    if unicodedata.name(character, "").startswith("LATIN ") or unicodedata.category(character) == "Pd":
        return anyascii(character).lower()
    return character
