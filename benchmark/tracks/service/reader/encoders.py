"""The reader's two frozen models, which turn a sentence into numbers. Needs the extra `reader`."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

Vectors = NDArray[np.float32]

ENTAILMENT = ("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", "8adb042d524ecd5c26d3e3ba0e3fbcf7e2d0864c")
PARAPHRASE = (
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "4328cf26390c98c5e3c738b4460a05b95f4911f5",
)
_BATCH = 16
_MOST_TOKENS = 160
_LAYERS = (8, 12)


def _load(kind: Any, name: str, revision: str) -> tuple[Any, Any]:
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    return tokenizer, kind.from_pretrained(name, revision=revision, dtype=torch.float32).eval()


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Indices, with texts of like length together so that little is padding."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    return (order[start : start + _BATCH] for start in range(0, len(order), _BATCH))


def _mean(states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


class Encoders:
    """Downloads the models on first use, into Hugging Face's cache."""

    def __init__(self) -> None:
        logging.disable_progress_bar()
        self._paraphrase = _load(AutoModel, *PARAPHRASE)
        self._entailment = _load(AutoModelForSequenceClassification, *ENTAILMENT)

    @torch.inference_mode()
    def meanings(self, texts: Sequence[str]) -> Vectors:
        """Unit vectors that lie close together for sentences that mean the same, in either language."""
        tokenizer, model = self._paraphrase
        found = np.empty((len(texts), model.config.hidden_size), np.float32)
        for batch in _batches([len(text.encode()) for text in texts]):
            tokens = self._tokens(tokenizer, [texts[n] for n in batch])
            found[batch] = _mean(model(**tokens).last_hidden_state, tokens["attention_mask"]).numpy()
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    @torch.inference_mode()
    def relations(self, premises: Sequence[str], texts: Sequence[str]) -> Vectors:
        """For each pair, the logits of entailment, neutrality and contradiction, then the states behind them."""
        tokenizer, model = self._entailment
        found = np.empty((len(texts), 3 + model.config.hidden_size * len(_LAYERS)), np.float32)
        for batch in _batches([len((a + b).encode()) for a, b in zip(premises, texts, strict=True)]):
            tokens = self._tokens(tokenizer, [premises[n] for n in batch], [texts[n] for n in batch])
            output = model(**tokens, output_hidden_states=True)
            after_premise = (tokens["input_ids"] == tokenizer.sep_token_id).cumsum(1) > 0
            own = after_premise * tokens["attention_mask"]
            states = [_mean(output.hidden_states[layer], own) for layer in _LAYERS]
            found[batch] = torch.cat([output.logits, *states], 1).numpy()
        return found

    @staticmethod
    def _tokens(tokenizer: Any, *texts: list[str]) -> Any:
        # A message that spells out "[SEP]" must not be able to end its own sentence.
        return tokenizer(
            *texts,
            padding=True,
            truncation=True,
            max_length=_MOST_TOKENS,
            split_special_tokens=True,
            return_tensors="pt",
        )
