"""Opens files of prose and JSON."""

import json
from typing import Any

from benchmark.contracts.errors import Refusal
from benchmark.readers.reading import InputFile
from benchmark.readers.tabular.layout import decoded, whole_text

MAX_DOCUMENT_BYTES = 128 * 2**20


def opening(file: InputFile, characters: int = 4096) -> str:
    return decoded(file.head)[:characters]


def text_of(file: InputFile) -> str:
    return whole_text(file, MAX_DOCUMENT_BYTES)


def is_json(file: InputFile, *words: str) -> bool:
    """Whether the file starts as a JSON object that holds one of these words."""
    head = decoded(file.head)
    return head.lstrip().startswith("{") and any(f'"{word}"' in head for word in words)


def json_of(file: InputFile) -> dict[str, Any]:
    try:
        return dict(json.loads(text_of(file), parse_constant=lambda _: None))
    except json.JSONDecodeError as error:
        raise Refusal(
            f"line {error.lineno}, column {error.colno}: the JSON is broken ({error.msg})"
        ) from error
    except (RecursionError, ValueError) as error:
        raise Refusal(f"the JSON cannot be read ({error})") from error
