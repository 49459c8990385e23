"""A source's `url`, `kind` and `exclude`, its includes, and `sources` for a question."""

import json

import pytest

from assistant import InputError, Source, Status
from assistant.sources.choosing import source_at
from tests.commands import read_rows, run, write_rows

SITE = "https://docs.example.com"
QUESTION = "How do I clear the spool?"
PAGE = f"# Upkeep\n\n## {QUESTION}\n\nRun `spool wipe`, then [restart](../start.md#first-run) it.\n"
RST = (
    f"Upkeep\n======\n\n{QUESTION}\n{'-' * 30}\n\n"
    "Run ``spool wipe``, then :doc:`restart <../start>` it.\n"
)


def folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("files", "url", "page", "link"),
    [
        ({"ops/upkeep.md": PAGE}, SITE, "/ops/upkeep/", "/start/#first-run"),
        (
            {"mkdocs.yml": "site_name: x", "docs/ops/index.md": PAGE},
            SITE,
            "/ops/",
            "/start/#first-run",
        ),
        (
            {"mkdocs.yml": "docs_dir: src\nuse_directory_urls: false", "src/ops/upkeep.md": PAGE},
            f"{SITE}/v2/",
            "/v2/ops/upkeep.html",
            "/v2/start.html#first-run",
        ),
        (
            {"docusaurus.config.js": "", "docs/02-ops/01-upkeep.md": PAGE},
            SITE,
            "/docs/ops/upkeep",
            "/docs/start#first-run",
        ),
        (
            {"docusaurus.config.js": "", "docs/ops/a.mdx": f"---\nslug: /care\n---\n{PAGE}"},
            f"{SITE}/guide",
            "/guide/care",
            "/guide/start#first-run",
        ),
        (
            {"source/conf.py": "", "source/ops/upkeep.rst": RST},
            SITE,
            "/ops/upkeep.html",
            "/start.html",
        ),
        (
            {"ops/upkeep.md": PAGE},
            SITE + "/p/{path}.htm",
            "/p/ops/upkeep.htm",
            "/p/start.htm#first-run",
        ),
    ],
)
def test_a_citation_and_its_links_lead_to_the_published_site(
    assistant, tmp_path, files, url, page, link
):
    assistant.add(Source(path=folder(tmp_path / "project", files), url=url))
    answer = assistant.ask(QUESTION)
    assert answer.citations[0].url == f"{SITE}{page}#how-do-i-clear-the-spool"
    assert f"[restart]({SITE}{link})" in answer.text
    assert answer.text.endswith(f"({answer.citations[0].url})")


@pytest.mark.parametrize(
    ("configuration", "anchors"),
    [
        ({}, ["%E5%AE%89%E8%A3%85", "use", "use-1", "own"]),
        ({"mkdocs.yml": "site_name: x"}, ["_1", "use", "use_1", "own"]),
    ],
)
def test_anchors_are_the_generators(assistant, tmp_path, configuration, anchors):
    page = "# Guide\n\n## 安装\n\n装它。\n\n## Use\n\nOne.\n\n## Use\n\nTwo.\n\n## Named {#own}\n\nThree.\n"
    project = folder(tmp_path / "project", {"docs/a.md": page} | configuration)
    assistant.add(Source(path=project / "docs", url=SITE))
    assert [p.url.partition("#")[2] for p in assistant.passages()] == anchors


def test_a_repository_links_to_its_site_or_else_to_its_files(assistant, repository):
    remote = repository()
    head = remote.commit({"docs/ops/upkeep.md": PAGE})
    assistant.add(source_at(remote.url, ["docs"], url="https://acme.github.io/loader"))
    assert (
        assistant.ask(QUESTION)
        .citations[0]
        .url.startswith("https://acme.github.io/loader/ops/upkeep/#")
    )
    assistant.add(source_at(remote.url, ["docs"], url="https://scm.example.com/acme/loader"))
    assert f"/acme/loader/blob/{head}/docs/start.md#first-run)" in assistant.ask(QUESTION).text


def test_excluded_paths_are_left_out_and_the_flags_are_stored(assistant, tmp_path):
    names = ["a.md", "drafts/b.md", "ops/CHANGELOG.md", "ops/c.md"]
    wiki = folder(tmp_path / "wiki", dict.fromkeys(names, PAGE))
    flags = ["--exclude", "drafts", "--exclude", "CHANGELOG*", "--kind", "docs"]
    assert (
        run("add", wiki, *flags, ASSISTANT_WORKSPACE=assistant.settings.workspace).returncode == 0
    )
    assert [p.file for p in assistant.passages()] == ["wiki/a.md", "wiki/ops/c.md"]
    assert assistant.settings.listed_sources()[-1].kind == "docs"


def test_a_page_follows_what_it_includes_and_includes_nothing_from_outside(assistant, tmp_path):
    names = ["parts/limit.txt", "../outside.txt", ".env", "link.txt", str(tmp_path / "outside.txt")]
    page = "# Limits\n\n" + "".join(f'--8<-- "{name}"\n\n' for name in names)
    wiki = folder(
        tmp_path / "wiki", {"a.md": page, "parts/limit.txt": "limit 64", ".env": "hidden"}
    )
    (tmp_path / "outside.txt").write_text("private")
    (wiki / "link.txt").symlink_to(tmp_path / "outside.txt")
    assistant.add(Source(path=wiki, exclude=("parts/",)))
    (wiki / "parts/limit.txt").write_text("limit 128")
    assistant.sync()
    (passage,) = assistant.passages()
    assert "limit 128" in passage.text and passage.text.count("is missing") == 4


def test_a_question_can_be_limited_to_sources_and_given_a_language(assistant, tmp_path):
    for name in ("new", "old"):
        assistant.add(Source(path=folder(tmp_path / name, {"a.md": PAGE.replace("wipe", name)})))
    answer = assistant.ask(QUESTION, sources=["old"], language="zh-CN")
    assert answer.status is Status.ANSWERED and answer.language == "zh"
    assert {hit.passage.file for hit in answer.retrieved} == {"old/a.md"}
    with pytest.raises(InputError, match=r"no source typo.*new, old"):
        assistant.ask(QUESTION, sources=["typo"])
    with pytest.raises(InputError, match="zh or en"):
        assistant.ask(QUESTION, language="fr")
    variables = {"ASSISTANT_WORKSPACE": assistant.settings.workspace, "ASSISTANT_MODEL": "none"}
    asked = json.loads(run("ask", QUESTION, "--source", "new", "--json", **variables).stdout)
    assert [citation["file"] for citation in asked["citations"]] == ["new/a.md"]
    rows = [
        {"id": 1, "question": QUESTION},
        {"id": 2, "question": QUESTION, "sources": ["new"], "language": "zh"},
    ]
    out = tmp_path / "out.jsonl"
    run(
        "batch",
        write_rows(tmp_path / "in.jsonl", rows),
        "--out",
        out,
        "--source",
        "old",
        **variables,
    )
    found = [(row["citations"][0]["file"], row["language"]) for row in read_rows(out)]
    assert found == [("old/a.md", "en"), ("new/a.md", "zh")]
