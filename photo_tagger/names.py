"""Names, as users type them."""

import unicodedata

from photo_tagger.errors import UserError

LONGEST_NAME = 200


def tidy(name: str) -> str:
    """The name with single spaces and no control characters."""
    visible = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def key_of(name: str) -> str:
    """Equal for two spellings of one name, such as "ann" and "Ann "."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def checked(name: str) -> str:
    """The tidied name, if it is fit to store."""
    name = tidy(name)
    if not name:
        raise UserError("A name cannot be empty.")
    if len(name) > LONGEST_NAME:
        raise UserError(f"A name can have at most {LONGEST_NAME} characters.")
    return name
