"""Which model to use, from the WRB_LLM_* variables."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import DirectoryPath, Field, HttpUrl, SecretStr, ValidationError, field_validator

from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal

PREFIX = "WRB_LLM_"


class NoModel(Refusal):
    pass


def configured(model: str = "") -> bool:
    return bool(model or os.environ.get(f"{PREFIX}MODEL"))


class Settings(Record):
    model: str
    provider: Literal["openai", "anthropic"] = "openai"
    url: HttpUrl | None = None
    key: SecretStr = SecretStr("")
    tools: Literal["native", "json"] = "native"
    images: bool = False
    temperature: float | None = Field(None, ge=0, le=2)
    max_tokens: int = Field(2048, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(4, ge=0, le=20)
    input_price: float = Field(0, ge=0)
    output_price: float = Field(0, ge=0)
    """Both in dollars a million tokens."""
    token_cap: int | None = Field(None, ge=1)
    dollar_cap: float | None = Field(None, gt=0)
    record: Path | None = None
    replay: DirectoryPath | None = None

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]*", key.get_secret_value()):
            raise ValueError("it holds a space, a line break or a character outside ASCII")
        return key

    @classmethod
    def from_environment(cls, model: str = "") -> Self:
        if not configured(model):
            raise NoModel(
                f"no language model is configured; set {PREFIX}MODEL and {PREFIX}URL (docs/language-models.md)"
            )
        # A misspelt cap would otherwise be no cap.
        known = {PREFIX + name.upper() for name in cls.model_fields}
        if unknown := {name for name in os.environ if name.startswith(PREFIX)} - known:
            raise Refusal(f"{min(unknown)} is not a setting; there are: {', '.join(sorted(known))}")
        given = {name: text for name in cls.model_fields if (text := os.environ.get(PREFIX + name.upper()))}
        try:
            settings = cls.model_validate(given | ({"model": model} if model else {}))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise Refusal(f"{PREFIX}{str(fault['loc'][0]).upper()}: {cause}") from None
        if not settings.url and not settings.replay:
            raise NoModel(f"set {PREFIX}URL to the server of {settings.model}; there is no default")
        if settings.dollar_cap and not settings.input_price + settings.output_price:
            raise Refusal(f"{PREFIX}DOLLAR_CAP needs {PREFIX}INPUT_PRICE and {PREFIX}OUTPUT_PRICE")
        return settings

    def public(self) -> dict[str, Any]:
        """What shapes a reply. The address is left out, since it may hold a password."""
        return self.model_dump(include={"model", "provider", "tools", "images", "temperature", "max_tokens"})
