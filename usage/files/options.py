"""What a user can say about a file, and the questions that a file can raise."""

from typing import Any, Literal

import msgspec

from common.errors import Refusal


class Options(msgspec.Struct, omit_defaults=True):
    source: str = ""
    model: str = ""
    date: str = ""
    # Our field, and the header that holds it.
    columns: dict[str, str] = {}
    date_order: Literal["", "dmy", "mdy", "ymd"] = ""
    decimal_mark: Literal["", "point", "comma"] = ""
    on_overlap: Literal["", "replace", "add", "keep"] = ""
    skip_rejected: bool = False


class Question(Refusal):
    """The file can be read in more than one way. The page asks; the command and the API say which option answers."""

    def __init__(self, text: str, hint: str, choices: dict[str, dict[str, Any]] | None = None, **detail: Any) -> None:
        super().__init__(f"{text} {hint}")
        self.stored = {"text": text, "choices": list((choices or {}).items()), **detail}
