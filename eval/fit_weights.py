"""Fits the weights of the ranking and the gate, and prints cross-validated figures and an ablation.

    python eval/fit_weights.py CASES INDEX [CASES INDEX …] [--write]

The ranking is a softmax over each question's candidates; the gate is a logistic regression on
the best of them. The first pair is reported by kind. Cases may be paired with an index that
lacks their pages: that teaches the gate to refuse on a small corpus. So does `from-corpus`
as CASES, by its hidden threads. Which passages get reranked depends on the weights, so run it
with --write until they settle.
"""

import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from assistant import Assistant, Settings
from assistant.evaluation.cases import Case
from assistant.evaluation.suite import FROM_CORPUS, CaseSet
from assistant.retrieval.gate import assess, decide
from assistant.retrieval.ranking import Candidate
from assistant.retrieval.retriever import understand
from assistant.retrieval.weights import WEIGHTS_FILE, weights
from assistant.rows.reading import read_rows

FOLDS = 5
RANKING_PENALTY = 2e-4
GATE_PENALTY = 3e-4
ANSWER_WORTH = 2
"""A right answer counts this much against a wrong one; it places the default strictness."""
Weights = dict[str, float]


@dataclass(frozen=True)
class Example:
    case: Case
    group: str
    """Each group weighs the same, however many cases it has."""
    ranking: list[dict[str, float]]
    is_right: list[bool]
    gate: dict[str, float] | None
    """The signals of the passage that the gate would judge, if no rule has refused it."""
    should_pass: bool

    @property
    def fold(self) -> int:
        # Questions about one passage stay together.
        key = self.case.expect[0].contains if self.case.expect else self.case.question
        return zlib.crc32(key.encode()) % FOLDS


def example_of(case: Case, assistant: Assistant, group: str) -> Example:
    def is_right(candidate: Candidate) -> bool:
        places = [candidate.passage, *candidate.copies]
        return any(item.matches(p.file, p.text) for item in case.expect for p in places)

    with assistant.retriever.searching(case.may_see) as search:
        question = understand(case.question, case.turns, search)
        candidates = search.candidates(question)
        ranked = search.rank(question, candidates)
        assessments = assess(question, ranked, search)
    least = min((candidate.signals.get("reranker", 0) for candidate in ranked), default=0)
    chosen = decide(question, assessments, strictness=0).chosen
    judged = [a for a in assessments if chosen and a.candidate is chosen[0]]
    return Example(
        case,
        group,
        [{"reranker": least} | candidate.signals for candidate in candidates],
        list(map(is_right, candidates)),
        judged[0].signals if judged and chosen[0].passage.trust.is_evidence else None,
        any(map(is_right, chosen)),
    )


def matrix(rows: Sequence[dict[str, float]], names: Sequence[str]) -> Any:
    return np.array([[row.get(name, 0) for name in names] for row in rows]).reshape(-1, len(names))


def shares(examples: Sequence[Example]) -> Any:
    groups = [example.group for example in examples]
    inverse = np.array([1 / max(groups.count(group), 40) for group in groups])
    return inverse / inverse.sum()


def fitted(loss: Callable[[Any], tuple[float, Any]], names: Sequence[str]) -> Weights:
    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(value), 1) for name, value in zip(names, best, strict=True)}


def fit_ranking(examples: Sequence[Example], names: Sequence[str]) -> Weights:
    usable = [example for example in examples if any(example.is_right)]
    data = [(matrix(e.ranking, names), np.array(e.is_right)) for e in usable]
    parts = shares(usable)

    def loss(w: Any) -> tuple[float, Any]:
        total, slope = RANKING_PENALTY * w @ w, 2 * RANKING_PENALTY * w
        for part, (signals, right) in zip(parts, data, strict=True):
            scores = signals @ w
            total += part * (logsumexp(scores) - logsumexp(scores[right]))
            slope += part * (softmax(scores) @ signals - softmax(scores[right]) @ signals[right])
        return total, slope

    return fitted(loss, names)


def fit_gate(examples: Sequence[Example], names: Sequence[str]) -> Weights:
    judged = [example for example in examples if example.gate]
    signals = matrix([example.gate or {} for example in judged], names)
    wanted, parts = np.array([example.should_pass for example in judged]), shares(judged)
    parts = parts * np.where(wanted, ANSWER_WORTH, 1)

    def loss(w: Any) -> tuple[float, Any]:
        scores = signals @ w
        total = parts @ (np.logaddexp(0, scores) - wanted * scores) + GATE_PENALTY * w @ w
        return total, (parts * (expit(scores) - wanted)) @ signals + 2 * GATE_PENALTY * w

    return fitted(loss, names)


def ranking_figures(example: Example, w: Weights) -> tuple[bool, bool] | None:
    """Right passage first, and in five."""
    order = np.argsort(-matrix(example.ranking, list(w)) @ list(w.values()))
    right = [example.is_right[position] for position in order[:5]]
    return (any(right[:1]), any(right)) if example.case.expect else None


def gate_figures(example: Example, w: Weights) -> tuple[bool, bool]:
    """Answered rightly, and answered wrongly."""
    passes = bool(example.gate) and matrix([example.gate or {}], list(w))[0] @ list(w.values()) >= 0
    return passes and example.should_pass, passes and not example.should_pass


def cross_validated(
    examples: Sequence[Example],
    shown: Sequence[str],
    names: Sequence[str],
    fit: Callable[[Sequence[Example], Sequence[str]], Weights],
    figures: Callable[[Example, Weights], tuple[bool, bool] | None],
) -> str:
    by_fold = [fit([e for e in examples if e.fold != fold], names) for fold in range(FOLDS)]
    cells = []
    for group in shown:
        found = [figures(e, by_fold[e.fold]) for e in examples if e.group == group]
        if pairs := [pair for pair in found if pair]:
            cells.append("{} {:.2f} / {:.2f}".format(group, *np.mean(pairs, axis=0)))
    return " | ".join(cells)


def report(examples: Sequence[Example], shown: Sequence[str], ablate: bool) -> dict[str, Weights]:
    result = {}
    for stage, fit, figures in (
        ("ranking", fit_ranking, ranking_figures),
        ("gate", fit_gate, gate_figures),
    ):
        names = list(weights(stage))
        result[stage] = fit(examples, names)
        print(f"\n{stage}: {result[stage]}\n{figures.__doc__}")
        for dropped in ["", *(name for name in names if ablate and name != "bias")]:
            kept = [name for name in names if name != dropped]
            row = cross_validated(examples, shown, kept, fit, figures)
            print(f"{f'without {dropped}' if dropped else 'all signals':<26}{row}")
    return result


def cases_in(path: Path, assistant: Assistant) -> list[Case]:
    if str(path) != FROM_CORPUS:
        return [numbered.row for numbered in read_rows(path, Case)]
    rows = CaseSet.from_corpus(assistant).rows
    # A hidden thread with a copy elsewhere is still answerable, and would be labelled wrongly.
    accepted = [row.row.accepted for row in rows]
    return [row.row for row in rows if accepted.count(row.row.accepted) <= 2 or not row.row.hide]


def main(
    pairs: Annotated[list[Path], typer.Argument(metavar="CASES INDEX ...")],
    write: Annotated[bool, typer.Option(help="Save the weights in the package.")] = False,
) -> None:
    if len(pairs) % 2:
        raise typer.BadParameter("each case file needs its index after it")
    examples: list[Example] = []
    for path, index in zip(pairs[::2], pairs[1::2], strict=True):
        assistant = Assistant(Settings.load(index=index, model="none"))
        for case in cases_in(path, assistant):
            examples.append(
                example_of(
                    case, assistant, case.kind if index == pairs[1] else f"{path.stem}@{index.name}"
                )
            )
    result = report(examples, sorted({example.group for example in examples}), ablate=True)
    if write:
        WEIGHTS_FILE.write_text(json.dumps(result, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
