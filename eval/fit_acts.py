"""Fits the act model to eval/examples/acts/: `python eval/fit_acts.py`, 10 to 40 minutes on two cores.

With the names of newly added files, it goes on from the present weights, in a tenth of the time.
A tenth of the examples is kept out of the fit, and the figures that it prints are on those.
"""

import random
import sys
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from transformers import AutoTokenizer

from assistant.models.acts import (
    BASE,
    MAX_TOKENS,
    WEIGHTS,
    WORD_STEP,
    WORD_WEIGHTS,
    Act,
    ActReader,
    prepared,
    word_sequences,
)
from assistant.models.adapting import ActModel
from assistant.models.downloads import fetch_encoder
from assistant.text.language import has_han
from assistant.text.tokens import content_words, words

Example = tuple[Act, str]

EPOCHS, BATCH, RATE = 8, 32, 3e-3
REPEATS = 5
ACTS = list(Act)
HAS_BFLOAT16 = torch.backends.cpu.get_cpu_capability() == "AVX512"  # Emulated, it is far slower.
# Courtesy or a detail beside a message does not change what it does.
PADDING = {
    Act.THANKS: (Act.WORKED, Act.FAILED, Act.OWN_FIX, Act.GAVE_UP),
    Act.UNUSED: (Act.WORKED,),
}


def examples(pattern: str = "*.tsv") -> tuple[list[Example], list[Example]]:
    files = sorted(Path(__file__).with_name("examples").glob(f"acts/{pattern}"))
    rows = [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
    found = [(Act(label), prepared(text)) for label, text in rows]
    is_kept_out = [zlib.crc32(text.encode()) % 10 == 0 for _, text in found]
    return (
        [example for example, out in zip(found, is_kept_out, strict=True) if not out],
        [example for example, out in zip(found, is_kept_out, strict=True) if out],
    )


def varied(training: list[Example]) -> list[Example]:
    """Differently each epoch: without capitals, or with a short courtesy beside it."""
    short = [(act, text) for act, text in training if act in PADDING and len(text.encode()) < 32]
    found = []
    for act, text in training:
        other, beside = random.choice(short)
        if act in PADDING[other] and beside.isascii() == text.isascii() and random.random() < 0.2:
            text = ", ".join(random.sample([text, beside], 2))
        elif random.random() < 0.3:
            text = text.lower().rstrip("!")
        found.append((act, text))
    return found


def batches(rows: list[Example], tokenizer: Any) -> list[tuple[Any, torch.Tensor]]:
    lengths = map(len, tokenizer([text for _, text in rows]).input_ids)
    ranked = sorted(zip(lengths, rows, strict=True), key=lambda pair: pair[0] + 5 * random.random())
    groups = [[row for _, row in ranked[n : n + BATCH]] for n in range(0, len(rows), BATCH)]
    random.shuffle(groups)
    options = {
        "padding": True,
        "truncation": True,
        "max_length": MAX_TOKENS,
        "return_tensors": "pt",
    }
    return [
        (
            dict(tokenizer([text for _, text in group], **options)),
            torch.tensor([ACTS.index(act) for act, _ in group]),
        )
        for group in groups
    ]


def fillers(training: list[Example]) -> list[str]:
    """Words of corrections and follow-ups that questions, details and fixes hardly use."""

    def rates(*kinds: Act) -> dict[str, float]:
        texts = [text for act, text in training if act in kinds]
        uses = Counter(word for text in texts for word in content_words(text))
        return {word: count / len(texts) for word, count in uses.items() if count > 1}

    of_subjects = rates(Act.QUESTION, Act.DETAIL, Act.FIX)
    # What is corrected is often a name: it has a capital or a digit, or stands in Chinese text.
    names = {
        name
        for _, text in training
        for word in words(text)[1:]
        if word.isascii()
        and (
            has_han(text)
            or not word.isalpha()
            or word[1:] != word.lower()[1:]
            or (word.istitle() and f". {word}" not in text)
        )
        for name in content_words(word)
    }
    return sorted(
        {
            word
            for kinds in ((Act.CORRECTION,), (Act.FOLLOW_UP,))
            for word, rate in rates(*kinds).items()
            if rate > 5 * of_subjects.get(word, 0.001) and word not in names
        }
    )


def fit_words(training: list[Example]) -> None:
    sequences = [word_sequences(text) for _, text in training]
    uses = Counter(name for found in sequences for name in found)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        [{name: len(found) ** -0.5 for name in found if uses[name] > 1} for found in sequences]
    )
    model = LogisticRegression(C=30, max_iter=300).fit(
        table, [ACTS.index(act) for act, _ in training]
    )
    np.savez_compressed(
        WORD_WEIGHTS,
        names=np.frombuffer("\n".join(vectorizer.feature_names_).encode(), np.uint8),
        weights=np.round(model.coef_.T / WORD_STEP).clip(-127, 127).astype(np.int8),
        fillers=np.frombuffer("\n".join(fillers(training)).encode(), np.uint8),
        bias=model.intercept_.astype(np.float32),
    )


def report(kept_out: list[Example]) -> None:
    reader = ActReader()
    chances = np.array([[*reader.odds(text).values()] for _, text in kept_out])
    labels = np.array([ACTS.index(act) for act, _ in kept_out])
    print(f"{len(labels)} examples: accuracy {(chances.argmax(1) == labels).mean():.3f}")
    for n, act in enumerate(ACTS):
        is_sure, is_true = chances[:, n] >= 0.7, labels == n
        right = (is_sure & is_true).sum()
        print(
            f"{act:<13} at 0.7: precision {right / is_sure.sum():.2f}, recall {right / is_true.sum():.2f}"
        )


def fit_encoder(training: list[Example], goes_on: bool) -> None:
    torch.manual_seed(0)
    source = fetch_encoder(BASE, None, "models_dir")
    tokenizer, model = AutoTokenizer.from_pretrained(source), ActModel(source, len(ACTS))
    epochs, rate = (1, RATE / 4) if goes_on else (EPOCHS, RATE)
    if goes_on:
        model.load(WEIGHTS)
    fitted = list(model.fitted().values())
    optimizer = torch.optim.AdamW(fitted)
    steps = epochs * (len(training) // BATCH + 1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rate, steps, pct_start=0.1, anneal_strategy="linear"
    )
    model.train()
    for epoch in range(epochs):
        for inputs, labels in batches(varied(training), tokenizer):
            with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
                logits = model(inputs)["acts"].float()
            torch.nn.functional.cross_entropy(logits, labels, label_smoothing=0.03).backward()
            torch.nn.utils.clip_grad_norm_(fitted, 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        print(f"Epoch {epoch + 1} of {epochs}", flush=True)
    model.save(WEIGHTS)


if __name__ == "__main__":
    fitted_on, others = examples()
    random.seed(0)
    added = [example for name in sys.argv[1:] for example in examples(Path(name).name)[0]]
    # Some of the others go with them, so that nothing is forgotten.
    mixed = added * REPEATS + random.sample(fitted_on, len(fitted_on) // 2)
    fit_encoder(mixed if added else fitted_on, goes_on=bool(added))
    fit_words(fitted_on)
    report(others)
