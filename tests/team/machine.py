"""Random actions, edits, syncs and kills, held against a simple model of what must be served.

`python -m tests.team.machine FOLDER SEED KILLS`. Each step that may be killed runs in a fork.
"""

import json
import os
import random
import re
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock

from assistant import Assistant, Settings, Status, Trust
from assistant.frontends.desk import Desk
from assistant.frontends.maintenance import Maintenance
from assistant.store.searchable import decision_key
from assistant.team.answer_page import AnswerPage
from assistant.team.pages import State
from tests.store.updater import WordEmbedder

PAGES, TOPICS, UPLOADS = range(4), range(6), range(6, 8)
WORDS = "gateway spool cache shard worker ledger mirror bucket socket kernel driver volume".split()


def question(topic):
    return f"Why does the start fail with ZX-{topic}{topic}71?"


@dataclass(frozen=True)
class Model:
    retired: frozenset = frozenset()
    written: dict = field(default_factory=dict)
    """By topic, the fix of its answer or its upload."""
    open_gaps: frozenset = frozenset()

    def fixes(self, topic):
        own = [f"fix_page{topic}"] * (topic in PAGES and topic not in self.retired)
        return {*own, *filter(None, [self.written.get(topic)])}

    def with_fix(self, topic, fix):
        return replace(self, written=self.written | {topic: fix})


class Machine:
    def __init__(self, folder, seed):
        self.folder, self.random, self.model = folder, random.Random(seed), Model()
        self.counts, self.spans, self.number = Counter(), {}, 0
        (folder / "corpus").mkdir()
        for topic in PAGES:
            (folder / f"corpus/{topic}-0.md").write_text(self.page(topic, f"fix_page{topic}"))
        self.server = self.opened()
        self.server.index()
        self.team = Maintenance(self.server)
        self.gaps = {t: Desk(self.server).ask("page", question(t)).answer_id for t in TOPICS}
        for topic in PAGES:
            self.server.ledger.rate(self.gaps[topic], helpful=False)
        self.model = Model(open_gaps=frozenset(TOPICS))

    def opened(self):
        settings = Settings.load(self.folder, model="none", reranker="none", threads=1)
        return Assistant(settings, embedder=WordEmbedder())

    def prose(self, length):
        return " ".join(self.random.choices(WORDS, k=length)).capitalize() + "."

    def page(self, topic, fix):
        body = f"{self.prose(self.random.choice([2, 30]))} Run `{fix}`."
        return f"# FAQ\n\n## {question(topic)}\n\n{body}\n"

    def name_of(self, topic):
        served = (page for page in self.server.pages.all() if page.state is State.SERVED)
        return next(p.name for p in served if p.written and p.written.question == question(topic))

    def key_of(self, topic):
        own = (p for p in self.server.passages() if f"fix_page{topic}" in p.text)
        return decision_key(next(own))

    def action(self):
        """Its name, the call, and the model after it."""
        model, team, self.number = self.model, self.team, self.number + 1
        topic, fix = self.random.choice([*TOPICS, *UPLOADS]), f"fix_team{self.number}"
        has_fix, choice = model.written.get(topic), self.random.random()
        if choice < 0.25:
            return "sync", lambda: self.server.index(rebuild=choice < 0.05), model
        if topic in UPLOADS and has_fix and choice < 0.6:
            return (
                "remove",
                lambda: team.withdraw(f"uploads/{topic}.md"),
                model.with_fix(topic, None),
            )
        if topic in UPLOADS:
            data = self.page(topic, fix).encode()
            return "upload", lambda: team.upload(f"{topic}.md", data), model.with_fix(topic, fix)
        if topic in model.retired and choice < 0.5:
            own = (d for d in self.server.ledger.decided() if f"fix_page{topic}" in d.passage.text)
            key, after = next(own).key, replace(model, retired=model.retired - {topic})
            return "undo", lambda: team.decide(key, None), after
        if topic in PAGES and choice < 0.5:
            key, after = self.key_of(topic), replace(model, retired=model.retired | {topic})
            return "retire", lambda: team.decide(key, Trust.REJECTED), after
        if has_fix and choice < 0.75:
            name, written = self.name_of(topic), AnswerPage(question(topic), f"Run `{fix}`.")
            return "edit", lambda: team.edit(name, written), model.with_fix(topic, fix)
        if has_fix:
            name, after = self.name_of(topic), model.with_fix(topic, None)
            return (
                "withdraw",
                lambda: team.withdraw(name),
                replace(after, open_gaps=model.open_gaps | {topic}),
            )
        replaces = {topic} & set(PAGES) - model.retired
        keys, ids = [*map(self.key_of, replaces)], [self.gaps[topic]]
        after = Model(
            model.retired | replaces, model.written | {topic: fix}, model.open_gaps - {topic}
        )
        return "save", lambda: team.close_gap(ids, question(topic), f"Run `{fix}`.", keys), after

    def edit_a_file(self):
        topic = self.random.choice(PAGES)
        path = self.random.choice(own := sorted(self.folder.glob(f"corpus/{topic}-*.md")))
        other, text = path.with_name(f"{topic}-{self.number}.md"), path.read_text()
        kind = self.random.choice(["typo", "above", "rename", "copy", "lose", "cut"])
        derived = sorted(
            [*self.folder.glob("corpus/team/*.md"), *self.folder.glob("eval/cases/*.jsonl")]
        )
        # Copies that have drifted apart are other passages, which the model does not tell apart.
        if kind in ("typo", "above") and len(text) < 600:
            head, body = text.rsplit("\n\n", 1)
            at = self.random.randrange(1, 6)
            body = f"{self.prose(8)}\n\n{body}" if kind == "above" else body[:at] + "e" + body[at:]
            for each in own:
                each.write_text(f"{head}\n\n{body}")
        elif kind == "rename" or (kind == "copy" and len(own) > 1):
            path.replace(own[0] if own[0] != path and kind == "copy" else other)
        elif kind == "copy":
            other.write_text(text)
        elif derived and kind == "lose":
            self.random.choice(derived).unlink()
        elif derived and kind == "cut":
            file = self.random.choice(derived)
            file.write_bytes(file.read_bytes()[:-5])
        self.counts[kind] += 1

    def was_killed(self, name, call):
        """Half of the runs are let finish, which tells how long that kind of step takes."""
        limit = self.random.uniform(0, self.spans.get(name, 0)) * self.random.choice([0, 1, 1])
        started = time.monotonic()
        if not (child := os.fork()):
            try:
                signal.setitimer(signal.ITIMER_REAL, limit)  # Unhandled, it kills as SIGKILL does.
                call()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        outcome = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert outcome <= 0, f"{name} failed"
        if not outcome:
            self.spans[name] = time.monotonic() - started
        return outcome < 0

    def holds(self, model, assistant):
        trusted = " ".join(p.text for p in assistant.passages() if p.trust.is_evidence)
        wanted = {fix for topic in (*TOPICS, *UPLOADS) for fix in model.fixes(topic)}
        still_open = {asked.id for asked in assistant.ledger.unmet(99)}
        if set(re.findall(r"fix_\w+", trusted)) != wanted:
            return False
        for topic in (*TOPICS, *UPLOADS):
            answer = assistant.ask(question(topic))
            given = set(re.findall(r"fix_\w+", answer.text))
            assert given <= wanted and (given & model.fixes(topic) or not model.fixes(topic)), (
                answer
            )
            assert answer.status is Status.ANSWERED or not model.fixes(topic)
        return still_open == {self.gaps[topic] for topic in model.open_gaps}

    def check_files(self):
        written = {fix for topic, fix in self.model.written.items() if fix and topic in TOPICS}
        cases = self.folder / "eval/cases/team.jsonl"
        rows = map(json.loads, cases.read_text().splitlines() if cases.exists() else [])
        pages = " ".join(path.read_text() for path in self.folder.glob("corpus/team/*.md"))
        assert sorted(row["accepted"][5:-2] for row in rows) == sorted(written)
        assert sorted(re.findall(r"fix_\w+", pages)) == sorted(written)

    def step(self):
        if self.random.random() < 0.4:
            self.edit_a_file()
        name, call, after = self.action()
        is_indexing = name != "sync" and self.random.random() < 0.3
        with FileLock(self.folder / "index/writer.lock") if is_indexing else nullcontext():
            killed = self.was_killed(name, call)
        # A server that was running all along, or one that starts now.
        assistant = self.random.choice([self.server, self.server, self.opened()])
        is_applied = self.holds(after, assistant)
        assert is_applied or (killed and self.holds(self.model, assistant)), (
            name,
            self.model,
            after,
        )
        self.model = after if is_applied else self.model
        if name == "sync" and not killed:
            self.check_files()
        self.counts.update([name, "steps", *["kills"] * killed])
        if killed and name != "sync":
            self.counts["killed, applied" if is_applied else "killed, not applied"] += 1


if __name__ == "__main__":
    machine = Machine(Path(sys.argv[1]), int(sys.argv[2]))
    while machine.counts["kills"] < int(sys.argv[3]):
        machine.step()
    machine.server.sync()
    machine.check_files()
    print(json.dumps(machine.counts))
