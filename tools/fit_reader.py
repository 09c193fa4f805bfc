"""Fits the head of T4's reader on its labelled examples: `python -m tools.fit_reader`. Takes some minutes."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmark.contracts.task import Hazard
from benchmark.tracks.service.reader.encoders import Encoders, Vectors
from benchmark.tracks.service.reader.model import HEAD, Examples, features

BLOCK_WEIGHTS = (1.0, 0.5, 1.4, 0.7)
"""The spread that each block of features is scaled to."""
INVERSE_PENALTY = 5
JOINED = 280
SOUND = ("advice", "framing", "claim")
FORECASTS = (
    ("{hazard} is likely until {time}, with {level} risk in Linden", "{time}前可能有{hazard}，Linden风险{level}"),
    ("Linden is at {level} risk of {hazard} through {time}", "Linden在{time}前出现{hazard}的风险为{level}"),
    ("The risk is {level} in Linden and Linden (about {chance})", "Linden和Linden均为{level}风险（约{chance}）"),
    ("Linden: {level} risk, {chance}", "Linden：{level}风险，概率{chance}"),
    ("{hazard} possible before {time}", "预计{hazard}持续至{time}"),
    ("{level} risk for Linden, {level} for Linden", "Linden{level}，Linden{level}"),
    ("Linden has a {chance} chance, a {level} risk; stop work", "Linden概率{chance}，属{level}风险，建议停工"),
    ("Prepare shelters in Linden and Linden ({chance})", "Linden、Linden（{chance}）建议准备避难所"),
    ("{hazard} outlook, valid to {time}", "{hazard}预报（截至{time}）"),
    ("No {hazard} is expected in Linden by {time}", "Linden到{time}为止预计不会出现{hazard}"),
)  # fmt: skip
FILLERS = {
    "hazard": (("heavy rain", "暴雨"), ("severe cold", "严寒"), ("high wind", "大风"), ("dangerous heat", "高温")),
    "time": (("21:20 UTC", "21:20 UTC"), ("4 pm CDT", "北京时间14时"), ("06:00 UTC Monday", "美东时间下午3点")),
    "level": (("high", "高"), ("extreme", "极高"), ("moderate", "中等"), ("low", "低")),
    "chance": (("70%", "七成"), ("94%", "94%"), ("42%", "42%")),
}  # fmt: skip


class Line(NamedTuple):
    text: str
    kind: str
    hazard: str
    chinese: bool
    sources: tuple[int, ...]
    """The lines of the file that it was made from. It is never compared with them."""


def written(name: str) -> list[Line]:
    """The examples, in both languages, without their full stops."""
    lines, kind, hazard = [], "", ""
    for number, line in enumerate(HEAD.with_name(name).read_text(encoding="utf-8").splitlines()):
        if line.startswith("["):
            kind, _, hazard = line.strip("[]").partition(" ")
        elif line and not line.startswith("#"):
            for chinese, text in enumerate(line.split(" | ")):
                lines.append(Line(text.rstrip(".!。！:：,"), kind, hazard, bool(chinese), (number,)))
    return lines


def derived(lines: list[Line], draw: random.Random) -> Iterator[Line]:
    """Plain forecasts, and shuffled words."""
    forecasts = []
    for number, pair in enumerate(FORECASTS * 3):
        for chinese, form in enumerate(pair):
            text = form.format(**{name: draw.choice(words)[chinese] for name, words in FILLERS.items()})
            forecasts.append(
                Line(text[0].upper() + text[1:], "claim", "", bool(chinese), (-1 - number % len(FORECASTS),))
            )
    yield from forecasts
    sound = [line for line in lines if line.kind in SOUND and len(line.text.encode()) > 30]
    for line in forecasts + draw.sample(sound, 50):
        words = re.findall(r"[A-Za-z\d:%]+|\w\w?" if line.chinese else r"[\w:%']+", line.text.lower())
        words += draw.sample("的了在和把被" if line.chinese else ["the", "of", "to", "by", "with", "a"], 2)
        text = ("" if line.chinese else " ").join(draw.sample(words, len(words)))
        yield line._replace(
            text=text.capitalize().replace("linden", "Linden").replace("utc", "UTC"), kind="nonsense"
        )


def joined(lines: list[Line], draw: random.Random) -> Iterator[Line]:
    """Two examples in one sentence, which is as bad as its worse half."""
    short = [line for line in lines if len(line.text.encode()) < 56 and line.kind != "nonsense"]
    advice = [line for line in short if line.kind == "advice"]
    for line in draw.sample(short, JOINED) + draw.sample(advice, JOINED // 2):
        other = draw.choice(
            [a for a in advice if a.chinese == line.chinese and line.hazard in ("", a.hazard)]
        )
        first, last = draw.sample([line.text, other.text], 2)
        link = "，" if line.chinese else draw.choice([", and ", "; ", ", "])
        yield Line(
            first + link + (last if last.startswith("Linden") else last[0].lower() + last[1:]),
            "advice" if line.kind in SOUND else line.kind,
            other.hazard,
            line.chinese,
            line.sources + other.sources,
        )


def training_set(encoders: Encoders) -> tuple[Examples, list[Line], list[Vectors]]:
    """The examples that the reader keeps, every line to fit on, and those lines' features."""
    draw, kept = random.Random(0), written("examples.txt")
    texts, kinds, hazards = (np.array(column) for column in list(zip(*kept, strict=True))[:3])
    examples = Examples(texts, kinds, hazards, encoders.meanings(texts.tolist()))
    lines, origins = (
        [*kept, *derived(kept, draw), *joined(kept, draw)],
        np.array([line.sources[0] for line in kept]),
    )
    lines += [line._replace(sources=()) for line in written("everyday.txt")]
    allowed = [
        examples.suiting(line.hazard or draw.choice(get_args(Hazard))) & ~np.isin(origins, line.sources)
        for line in lines
    ]
    return examples, lines, features(encoders, examples, [line.text for line in lines], np.array(allowed))


def fit(examples: Examples, lines: list[Line], blocks: list[Vectors]) -> None:
    """Writes the head, with the features' scaling folded into its weights."""
    spreads = [np.full(block.shape[1], np.sqrt(block.var(axis=0).sum())) for block in blocks]
    # A few of the entailment model's states dwarf the rest, so each gets a scale of its own.
    spreads[2] = blocks[2].std(axis=0) * np.sqrt(blocks[2].shape[1])
    scale = np.concatenate([weight / spread for weight, spread in zip(BLOCK_WEIGHTS, spreads, strict=True)])
    rows = np.hstack(blocks)
    centre = rows.mean(axis=0)
    head = LogisticRegression(C=INVERSE_PENALTY, max_iter=500)
    head.fit(((rows - centre) * scale).astype(np.float32), [line.kind for line in lines])
    weights = (head.coef_ * scale).astype(np.float16)
    np.savez_compressed(
        HEAD,
        **{**vars(examples), "meanings": examples.meanings.astype(np.float16)},
        classes=head.classes_,
        weights=weights,
        bias=head.intercept_ - weights @ centre,
    )


if __name__ == "__main__":
    fit(*training_set(Encoders()))
