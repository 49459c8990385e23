"""Fits the weights of the ranking, the gate and the extracts, and prints the figures with each set left out.

    python eval/fit_weights.py CASES INDEX [CASES INDEX …] [--write] [--ablate] [--conversation]

The ranking is a softmax over each question's candidates, the gate a logistic regression on the
best of them, and the extracts a softmax over a right passage's stretches. A signal keeps the sign
that it has in weights.json, so that no set can teach that a doubt is a good omen. Cases may be
paired again with an index that lacks their pages: that teaches the gate to refuse on a small
corpus. So does `from-corpus` as CASES, by its hidden threads.
What the gate sees depends on the ranking, so run it with --write until the weights settle.
With --conversation only the signals of earlier turns are fitted. A first question has none, so its answers stay as they are.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import expit

from assistant import Assistant, Settings, Status
from assistant.answering.extracts import Extractor
from assistant.evaluation.cases import Case
from assistant.evaluation.suite import FROM_CORPUS, CaseSet
from assistant.retrieval.gate import assess, decide
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.retriever import understand
from assistant.retrieval.weights import WEIGHTS_FILE, weights
from assistant.rows.reading import read_rows
from assistant.text.logs import errors_in
from assistant.text.tokens import name_key

PENALTY = 1e-4
OF_CONVERSATION = (
    "earlier earlier_needed earlier_words latest new_words in_conversation leans".split()
)
HELD: set[str] = set()
"""Signals that keep their weights."""
SHOWN_WHOLE = 400
NOT_FITTED = ("reranker", "changelog")
"""The first only reads the leaders, so its presence would give them away. The second is a policy."""
REAL = {"trackers": 4, "techqa": 3, "wixqa": 3, "docs": 2}
"""How much more these sets count for the ranking and the extracts."""
EMPHASIS = {
    "trackers": (7, 6),
    "techqa": (8.5, 9.5),
    "wixqa": (7, 4.5),
    "docs": (10, 7),
    "starter": (2, 8.5),
    "from-corpus@threads": (1, 3),
    "setting": (3, 3.5),
    "mtrag-turns": (0.5, 0.4),
}
"""For the gate, by case file, what a right answer is worth and what a wrong one costs.

They were chosen on these sets, so that one strictness serves both messy questions, which no passage matches closely, and
neighbouring problems, which one does.
"""
MADE_OVER = ("starter", "threads")
"""Their cases are also asked of another product, and in an issue form."""
FORM = """### What happened?

{}

Version: 0.5.7
GPU: RTX 4090

```
2025-01-02 10:00:01 INFO ray worker started
2025-01-02 10:00:09 ERROR metrics exporter: connection refused by peer
```"""
Weights = dict[str, float]


@dataclass(frozen=True)
class Example:
    name: str
    """Of its case file."""
    group: str
    """Each group weighs the same, however many cases it has."""
    is_answerable: bool
    ranking: list[dict[str, float]]
    is_right: list[bool]
    gate: dict[str, float] | None
    """The signals of the passage that the gate judges."""
    should_pass: bool
    stretches: list[dict[str, float]]
    """The signals of each stretch of the best right passage, if it is too long to show whole."""
    holds_answer: list[bool]


def example_of(case: Case, assistant: Assistant, name: str, group: str) -> Example:
    def is_right(candidate: Candidate) -> bool:
        places = [candidate.passage, *candidate.copies]
        return any(item.matches(p.file, p.title + p.text) for item in case.expect for p in places)

    with assistant.retriever.searching(case.may_see) as search:
        question = understand(case.question, case.turns, search)
        candidates = search.candidates(question)
        assessments = assess(question, search.rank(question, candidates), search)
    decision = decide(question, assessments, strictness=0)
    chosen = decision.chosen if decision.status is Status.ANSWERED else ()
    right = next(filter(is_right, candidates), None)
    extractor = Extractor(right.passage.body, right) if right else None
    labels = [name_key(item.contains)[:30] for item in case.expect if item.contains]
    choices = extractor.choices if extractor and len(extractor.text) > SHOWN_WHOLE else []
    return Example(
        name,
        group,
        bool(case.expect),
        [candidate.signals for candidate in candidates],
        list(map(is_right, candidates)),
        next((a.signals for a in assessments if chosen and a.candidate is chosen[0]), None),
        any(map(is_right, chosen)),
        extractor.signals() if extractor and choices else [],
        [any(label in name_key(extractor.of(s)) for label in labels) for s in choices if extractor],
    )


def matrix(rows: Sequence[dict[str, float]], names: Sequence[str]) -> Any:
    return np.array([[row.get(name, 0) for name in names] for row in rows]).reshape(-1, len(names))


def shares(examples: Sequence[Example], emphasis: Sequence[float]) -> Any:
    sizes = Counter((e.group, e.is_answerable) for e in examples)
    parts = [
        weight / max(sizes[e.group, e.is_answerable], 40)
        for e, weight in zip(examples, emphasis, strict=True)
    ]
    return np.array(parts) / sum(parts)


def fitted(loss: Callable[[Any], tuple[float, Any]], signs: Weights) -> Weights:
    def penalised(w: Any) -> tuple[float, Any]:
        total, slope = loss(w)
        return total + PENALTY * w @ w, slope + 2 * PENALTY * w

    bounds = [
        (sign, sign) if name in HELD else (0.1, None) if sign > 0 else (None, -0.1)
        for name, sign in signs.items()
    ]
    best = minimize(penalised, list(signs.values()), jac=True, method="L-BFGS-B", bounds=bounds).x
    return {name: round(float(value), 1) for name, value in zip(signs, best, strict=True)}


def fit_ranking(examples: Sequence[Example], signs: Weights) -> Weights:
    usable = [example for example in examples if any(example.is_right)]
    fixed = {name: weight for name, weight in signs.items() if name in NOT_FITTED}
    free = {name: weight for name, weight in signs.items() if name not in fixed}
    return fit_choice(usable, [(e.ranking, e.is_right) for e in usable], free) | fixed


def fit_extract(examples: Sequence[Example], signs: Weights) -> Weights:
    usable = [example for example in examples if any(example.holds_answer)]
    return fit_choice(usable, [(e.stretches, e.holds_answer) for e in usable], signs)


def fit_choice(
    usable: Sequence[Example], options: Sequence[tuple[list[Weights], list[bool]]], signs: Weights
) -> Weights:
    """`options` has, for each example, the signals of what can be chosen and which are right."""
    signals = matrix([row for rows, _ in options for row in rows], list(signs))
    right = np.concatenate([labels for _, labels in options])
    counts = [len(rows) for rows, _ in options]
    starts, parts = (
        np.cumsum([0, *counts[:-1]]),
        shares(usable, [REAL.get(e.name, 1) for e in usable]),
    )

    def loss(w: Any) -> tuple[float, Any]:
        odds = np.exp(signals @ w)
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = odds * (
            np.repeat(parts / of_all, counts) - right * np.repeat(parts / of_right, counts)
        )
        return parts @ np.log(of_all / of_right), slope @ signals

    return fitted(loss, signs)


def fit_gate(examples: Sequence[Example], signs: Weights) -> Weights:
    judged = [example for example in examples if example.gate]
    signals = matrix([example.gate or {} for example in judged], list(signs))
    wanted = [example.should_pass for example in judged]
    parts = shares(judged, [EMPHASIS.get(e.name, (1, 1))[not e.should_pass] for e in judged])

    def loss(w: Any) -> tuple[float, Any]:
        scores = signals @ w
        total = parts @ (np.logaddexp(0, scores) - wanted * scores)
        return total, (parts * (expit(scores) - wanted)) @ signals

    return fitted(loss, signs)


def ranking_figures(example: Example, w: Weights) -> dict[str, bool]:
    order = np.argsort(-matrix(example.ranking, list(w)) @ list(w.values()))
    right = [example.is_right[position] for position in order[:5]]
    return {"first": any(right[:1]), "in five": any(right)} if example.is_answerable else {}


def gate_figures(example: Example, w: Weights) -> dict[str, bool]:
    passes = bool(example.gate) and matrix([example.gate or {}], list(w))[0] @ list(w.values()) >= 0
    if not example.is_answerable:
        return {"declined": not passes}
    return {"right": passes and example.should_pass, "wrong": passes and not example.should_pass}


def extract_figures(example: Example, w: Weights) -> dict[str, bool]:
    order = np.argsort(-matrix(example.stretches, list(w)) @ list(w.values()))
    right = [example.holds_answer[position] for position in order]
    return {"first": right[0], "in three": any(right[:3])} if any(right) else {}


STAGES = {
    "ranking": (fit_ranking, ranking_figures),
    "gate": (fit_gate, gate_figures),
    "extract": (fit_extract, extract_figures),
}


def show(label: str, stage: str, examples: Sequence[Example], by_set: dict[str, Weights]) -> None:
    found: dict[str, dict[str, list[bool]]] = {}
    for example in examples:
        for name, value in STAGES[stage][1](example, by_set[example.name]).items():
            found.setdefault(example.group, {}).setdefault(name, []).append(value)
    print(f"\n{stage}, {label}")
    for group, figures in found.items():
        print(
            f"  {group:<32}", *(f"{name} {np.mean(values):.2f}" for name, values in figures.items())
        )


def report(examples: Sequence[Example], ablate: bool) -> dict[str, Weights]:
    result, sets = {}, {example.name for example in examples}
    for stage, (fit, _) in STAGES.items():
        if HELD.issuperset(weights(stage)):
            continue
        result[stage] = fit(examples, weights(stage))
        show(f"fitted on all: {result[stage]}", stage, examples, dict.fromkeys(sets, result[stage]))
        for dropped in ["", *(name for name in result[stage] if ablate and name != "bias")]:
            kept = {name: weight for name, weight in result[stage].items() if name != dropped}
            by_set = {s: fit([e for e in examples if e.name != s] or examples, kept) for s in sets}
            show(
                "each set left out" + f", without {dropped}" * bool(dropped),
                stage,
                examples,
                by_set,
            )
    return result


def cases_in(path: Path, assistant: Assistant) -> list[Case]:
    if str(path) != FROM_CORPUS:
        return [numbered.row for numbered in read_rows(path, Case)]
    rows = CaseSet.from_corpus(assistant).rows
    # A hidden thread with a copy elsewhere is still answerable, and would be labelled wrongly.
    accepted = [row.row.accepted for row in rows]
    return [row.row for row in rows if row.row.hide and accepted.count(row.row.accepted) <= 2]


def about_another_product(case: Case, assistant: Assistant) -> list[Case]:
    """A near miss made from an answerable question, by asking it of a product with no pages."""
    with assistant.retriever.searching() as search:
        names = search.products.find(case.question)
    question = reduce(lambda text, name: text.replace(name, ""), names, case.question)
    changed = case.model_copy(update={"question": f"Jittor: {question}", "expect": ()})
    return [changed] if case.expect and not case.turns else []


def with_a_setting(case: Case) -> list[Case]:
    """The same question in an issue form, above a log that has nothing to do with it."""
    changed = case.model_copy(update={"question": FORM.format(case.question)})
    return [changed] if case.expect and not (case.turns or errors_in(case.question)) else []


def examples_of(pairs: Sequence[Path], opened: Callable[[Path], Assistant]) -> list[Example]:
    examples: list[Example] = []
    for position, (path, index) in enumerate(zip(pairs[::2], pairs[1::2], strict=True)):
        assistant, name = opened(index), path.stem
        cases = cases_in(path, assistant)
        if str(path) == FROM_CORPUS or path in pairs[: 2 * position]:
            name, cases = f"{name}@{index.name}", [case for case in cases if not case.expect]
        by_kind = len(cases) > 300
        examples += [
            example_of(c, assistant, name, f"{name} {c.kind}" if by_kind else name) for c in cases
        ]
        if name in MADE_OVER:
            others = [other for case in cases for other in about_another_product(case, assistant)]
            examples += [
                example_of(case, assistant, name, f"{name}, another product") for case in others
            ]
            formed = [other for case in cases for other in with_a_setting(case)]
            examples += [example_of(c, assistant, "setting", f"{name}, in a form") for c in formed]
    return examples


def main(
    pairs: Annotated[list[Path], typer.Argument(metavar="CASES INDEX ...")],
    write: Annotated[bool, typer.Option(help="Save the weights in the package.")] = False,
    ablate: Annotated[bool, typer.Option(help="Also refit without each signal.")] = False,
    conversation: Annotated[bool, typer.Option(help="Fit only what earlier turns count.")] = False,
) -> None:
    if len(pairs) % 2:
        raise typer.BadParameter("each case file needs its index after it")
    if conversation:
        HELD.update(
            name for stage in STAGES for name in weights(stage) if name not in OF_CONVERSATION
        )
    examples = examples_of(pairs, lambda index: Assistant(Settings.load(index=index, model="none")))
    result = report(examples, ablate)
    if write:
        saved = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")) | result
        WEIGHTS_FILE.write_text(json.dumps(saved, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
