"""Between rows of `downloads` and `Download`."""

import unicodedata
from dataclasses import fields
from typing import Any

from pipeline.i18n import Text
from pipeline.lifecycle.download import Download

COLUMNS = ", ".join(field.name for field in fields(Download))


def to_download(row: dict[str, Any]) -> Download:
    error = row.pop("error")
    return Download(**row, error=error and Text.model_validate(error))


def searchable(*names: str | None) -> str:
    """Folded here, since what Postgres folds depends on the database's locale."""
    folded = unicodedata.normalize("NFC", " ".join(filter(None, names))).casefold()
    return folded.replace("ё", "е").replace("\0", "")
