"""Which model to use, from the WRB_LLM_* variables."""

import os
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import DirectoryPath, Field, HttpUrl, SecretStr, ValidationError, field_validator

from agentrun.llm.prices import listed_prices
from benchmark.contracts.base import Record
from benchmark.contracts.errors import Refusal

PREFIX = "WRB_LLM_"
Provider = Literal["openai", "anthropic", "google", "deepseek", "openrouter", "ollama"]
KEY_VARIABLES: dict[str, tuple[str, ...]] = {
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "google": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY",),
    "ollama": (),
}
_PROVIDERS_DEFAULTS = {"max_tokens": 16_384, "timeout": 600, "concurrency": 16}
"""For a model named PROVIDER/NAME, which may reason at length."""


class NoModel(Refusal):
    pass


def configured(model: str = "") -> bool:
    return bool(model or os.environ.get(f"{PREFIX}MODEL"))


class Settings(Record):
    model: str
    provider: Provider = "openai"
    url: HttpUrl | None = None
    key: SecretStr = SecretStr("")
    tools: Literal["native", "json"] = "native"
    images: bool = False
    temperature: float | None = Field(None, ge=0, le=2)
    effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    max_tokens: int = Field(2048, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(4, ge=0, le=20)
    concurrency: int = Field(1, ge=1, le=512)
    input_price: float = Field(0, ge=0)
    output_price: float = Field(0, ge=0)
    cached_price: float | None = Field(None, ge=0)
    """All in dollars a million tokens."""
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
                f"no language model is configured; give --model PROVIDER/NAME, or set {PREFIX}MODEL "
                "(docs/language-models.md)"
            )
        # A misspelt cap would otherwise be no cap.
        known = {PREFIX + name.upper() for name in cls.model_fields}
        if unknown := {name for name in os.environ if name.startswith(PREFIX)} - known:
            raise Refusal(f"{min(unknown)} is not a setting; there are: {', '.join(sorted(known))}")
        given: dict[str, Any] = {
            name: text for name in cls.model_fields if (text := os.environ.get(PREFIX + name.upper()))
        }
        given["model"] = model or given["model"]
        try:
            settings = cls.model_validate(given if "url" in given else _of_a_provider(given))
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            raise Refusal(f"{PREFIX}{str(fault['loc'][0]).upper()}: {cause}") from None
        if not settings.url and not settings.replay and settings.served_name == settings.model:
            raise NoModel(
                f"set {PREFIX}URL to the server of {settings.model}, or name it as PROVIDER/NAME with one of: "
                f"{', '.join(KEY_VARIABLES)}"
            )
        if settings.dollar_cap and not settings.input_price + settings.output_price:
            raise Refusal(f"{PREFIX}DOLLAR_CAP needs {PREFIX}INPUT_PRICE and {PREFIX}OUTPUT_PRICE")
        return settings

    @property
    def served_name(self) -> str:
        """The server at WRB_LLM_URL gets the name whole, since many have names like openai/gpt-oss-20b."""
        return self.model if self.url else self.model.removeprefix(f"{self.provider}/")

    def dollars(self, input_tokens: int, output_tokens: int, cached_tokens: int = 0) -> float:
        saved = 0 if self.cached_price is None else cached_tokens * (self.input_price - self.cached_price)
        return (input_tokens * self.input_price + output_tokens * self.output_price - saved) / 1e6

    def public(self) -> dict[str, Any]:
        """What shapes a reply. The address is left out, since it may hold a password."""
        shaping = {"model", "provider", "tools", "images", "temperature", "max_tokens"}
        return self.model_dump(include=shaping | ({"effort"} if self.effort else set()))


def _of_a_provider(given: dict[str, Any]) -> dict[str, Any]:
    """Adds what a name of the form PROVIDER/NAME implies."""
    provider, _, name = given["model"].partition("/")
    if provider not in KEY_VARIABLES or not name:
        return given
    if provider == "ollama":
        return {**_PROVIDERS_DEFAULTS, "concurrency": 1, **given, "provider": provider}
    prices = {} if given.keys() & {"input_price", "output_price"} else listed_prices(provider, name)
    return {**_PROVIDERS_DEFAULTS, **prices, **given, "provider": provider}
