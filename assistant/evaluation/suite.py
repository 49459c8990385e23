"""Runs a set of cases to a report. An interrupted run goes on where it stopped."""

import random
import runpy
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from assistant.api import Assistant
from assistant.errors import InputError
from assistant.evaluation.answered import ranking_scores, run_case
from assistant.evaluation.cases import Case, LabelledAttempt, LabelledClaim
from assistant.evaluation.corpus_cases import cases_from, rated_cases
from assistant.evaluation.figures import ALL, curve_of, figures_of, groups_of
from assistant.evaluation.grader import Grader
from assistant.evaluation.labelled import run_attempt, run_claim
from assistant.evaluation.outcomes import Outcome
from assistant.evaluation.report import EASY_KIND, Report, compare
from assistant.evaluation.thresholds import limits_for
from assistant.models.downloads import fetch_encoder
from assistant.records import Progress
from assistant.rows.reading import Numbered, first_fields, read_rows
from assistant.rows.writing import process_rows
from assistant.settings import Settings, Source
from assistant.sources.listing import list_files
from assistant.store.indexer import indexed_sources
from assistant.team.demand import Demand

FROM_CORPUS, RATED = "from-corpus", "rated"
_ALL_DAYS = 36500
_CASE_FILES = (".jsonl", ".json", ".csv", ".tsv")


@dataclass(frozen=True)
class CaseSet:
    name: str
    source: Path
    rows: Sequence[Numbered[Any]]

    @classmethod
    def read(cls, path: Path) -> "CaseSet":
        """Questions, or labelled answers: the fields tell which."""
        fields = first_fields(path, Case)
        kind: Any = Case
        if {"answer", "label"} <= fields:
            kind = LabelledClaim if "evidence" in fields else LabelledAttempt
        return cls(path.stem, path, read_rows(path, kind))

    @classmethod
    def from_corpus(cls, assistant: Assistant) -> "CaseSet":
        cases = cases_from(assistant.passages())
        if not cases:
            raise InputError("The index holds no thread or FAQ entry. Name a case file instead.")
        return cls._made(FROM_CORPUS, cases)

    @classmethod
    def rated(cls, assistant: Assistant) -> "CaseSet":
        """Real questions whose askers said whether the answer helped."""
        rated = Demand(assistant.ledger.database, _ALL_DAYS).rated()
        cases = rated_cases(rated, assistant.passages())
        if not cases:
            raise InputError("Nobody has rated an answer yet. Choose other cases for now.")
        return cls._made(RATED, cases)

    @classmethod
    def _made(cls, name: str, cases: Sequence[Case]) -> "CaseSet":
        return cls(name, Path(name), [Numbered(*pair) for pair in enumerate(cases, 1)])

    @property
    def needs_index(self) -> bool:
        return isinstance(self.rows[0].row, Case)

    def narrowed(self, kinds: Collection[str], limit: int | None) -> "CaseSet":
        rows = [n for n in self.rows if not kinds or getattr(n.row, "kind", "") in kinds]
        if not rows:
            known = sorted({getattr(n.row, "kind", "none") for n in self.rows})
            raise InputError(
                f"{self.source} has no case of that kind. Its kinds: {', '.join(known)}."
            )
        if limit and limit < len(rows):
            rows = sorted(random.Random(0).sample(rows, limit), key=lambda row: row.line)
        return CaseSet(self.name, self.source, rows)


def case_files(paths: Sequence[Path], settings: Settings) -> list[Path]:
    """The named files, and those in named folders; without any, those of eval/cases."""
    found = []
    for path in paths or [settings.locate("eval/cases")]:
        inside = sorted(path.iterdir()) if path.is_dir() else []
        files = [file for file in inside if file.suffix.lower() in _CASE_FILES]
        if path.is_dir() and not files:
            raise InputError(f"{path} holds no case file. Name one, or use --from-corpus.")
        found += files or [path]
    return found


class Suite:
    def __init__(self, assistant: Assistant, *, baseline: bool = False) -> None:
        self._assistant = assistant
        self._grader = Grader(assistant.verifier)
        self._baseline = baseline

    def run(
        self,
        cases: CaseSet,
        journal: Path,
        progress: Progress,
        earlier: Report | None = None,
    ) -> Report:
        assistant, settings = self._assistant, self._assistant.settings
        limits = limits_for(cases.name, settings.locate("eval/thresholds.toml"))
        setup = {"checker": assistant.verifier.prepare()}
        if cases.needs_index:
            self._check_files(cases)
            setup |= {"model": Path(settings.model).name, "strictness": str(settings.strictness)}
        state = f"{setup} {self._baseline} {assistant.setup() if cases.needs_index else ''}"
        results = process_rows(
            cases.source,
            cases.rows,
            journal,
            lambda row: self._run(row).model_dump(),
            state,
            progress,
        )
        journal.unlink()
        if not results:
            raise InputError(f"No case of {cases.source} could be run. The reasons are above.")
        outcomes = [Outcome(**result) for result in results]
        figures = {name: figures_of(group) for name, group in groups_of(outcomes).items()}
        return Report(
            name=cases.name,
            created=time.strftime("%Y-%m-%d %H:%M"),
            setup=setup,
            caveat=EASY_KIND if cases.name == FROM_CORPUS else "",
            figures=figures,
            curve=curve_of(outcomes),
            below_thresholds=limits.broken_by(figures[ALL]),
            comparison=compare(earlier.outcomes, outcomes) if earlier else None,
            outcomes=outcomes,
        )

    def _run(self, row: Case | LabelledClaim | LabelledAttempt) -> Outcome:
        if isinstance(row, LabelledClaim):
            return run_claim(row, self._assistant.verifier)
        if isinstance(row, LabelledAttempt):
            return run_attempt(row, self._grader, self._assistant.verifier)
        outcome = run_case(row, self._assistant, self._grader)
        if self._baseline and row.expect:
            scores = ranking_scores(row, self._stock.search(row.question, 10))
            outcome.scores |= {f"stock_{name}": [*map(float, v)] for name, v in scores.items()}
        return outcome

    @cached_property
    def _stock(self) -> Any:
        """Over the assistant's own files, with its embedder."""
        settings = self._assistant.settings
        sources = [Source(path=Path(path)) for path in indexed_sources(settings.index_dir)]
        listed = list_files(sources, [settings.index_dir]).files
        stock = runpy.run_path(str(settings.locate("eval/stock.py")))["Stock"](
            fetch_encoder(settings.embedder, settings.models_dir, "embedder"), settings.index_dir
        )
        return stock.index({file.name: file.path for file in listed if file.path.is_file()})

    def _check_files(self, cases: CaseSet) -> None:
        """Cases run against another corpus would all fail, and say nothing."""
        expected = [item for numbered in cases.rows for item in numbered.row.expect]
        with self._assistant.store.snapshot() as snapshot:
            indexed = {passage.cited_file for passage in snapshot.each_passage()}
        if expected and not any(item.is_in(file) for item in expected for file in indexed):
            raise InputError(
                f"The index holds none of the files that {cases.source.name} expects, such as "
                f"{expected[0].file}. Pass the right --index, or use --from-corpus."
            )
