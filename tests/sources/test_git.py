import pytest

from assistant import InputError, Source, Status
from assistant.sources.catalog import public_docs
from assistant.sources.choosing import source_at
from assistant.sources.links import link_at, link_to
from tests.formats import FIX, QUESTION

PAGE = f"# FAQ\n\n## {QUESTION}\n\n{FIX}\n"
OTHER = "# FAQ\n\n## Why does the export stop with QK-77?\n\nLower `export_batch`.\n"


def test_a_repository_is_added_by_sub_path_synced_and_removed(assistant, repository):
    remote = repository()
    remote.commit({"docs/常见 问题.md": PAGE, "docs/conf.py": "x = 1", "src/notes.md": OTHER})
    head = remote.commit({"docs/export.md": OTHER}, "2024-06-01")
    report = assistant.add(source_at(remote.url, ["docs"], url="https://github.com/acme/loader"))
    assert report.contents.files == 2
    citation = assistant.ask(QUESTION).citations[0]
    assert (citation.file, citation.date) == ("loader/docs/常见 问题.md", "2024-03-05")
    assert citation.url.startswith(f"https://github.com/acme/loader/blob/{head}/docs/%E5%B8%B8")
    assert citation.url.endswith("#L3-L5")

    head = remote.commit({"docs/export.md": None}, "2024-07-01")
    assert assistant.index().removed == 0  # Only `sync` fetches.
    report = assistant.sync()
    assert (report.read, report.removed) == (0, 1)
    assert head in assistant.ask(QUESTION).citations[0].url

    assistant.remove("loader")
    assert assistant.ask(QUESTION).status is Status.NOT_FOUND
    assert not (assistant.settings.workspace / ".sources/loader").exists()


def test_a_rewritten_history_and_a_killed_checkout_are_got_over(assistant, repository):
    remote = repository()
    remote.commit({"faq.md": PAGE})
    assistant.add(source_at(remote.url))
    (remote.folder / "faq.md").write_text(PAGE.replace("=8", "=9"))
    remote.git("commit", "--quiet", "--all", "--amend", "-m", "Start again")
    checkout = assistant.settings.workspace / ".sources/loader"
    (checkout / ".git/assistant.json").unlink()
    (checkout / ".git/index.lock").touch()
    (checkout / "faq.md").write_text("# FA")
    assistant.sync()
    assert "pool_size=9" in assistant.ask(QUESTION).text


def test_an_unreachable_repository_keeps_its_passages_and_the_others_go_on(
    assistant, repository, caplog
):
    first, second = repository(), repository("exporter")
    first.commit({"faq.md": PAGE})
    second.commit({"a.md": OTHER})
    assistant.add(source_at(first.url), source_at(second.url))
    first.folder.rename(first.folder.with_name("gone"))
    second.commit({"a.md": OTHER.replace("export_batch", "shard_size")})
    assert list(assistant.sync().unreachable) == ["loader"]
    assert "loader was left as it is" in caplog.text
    assert (
        "pool_size=8" in assistant.ask(QUESTION).text
        and "shard_size" in assistant.ask("QK-77").text
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"paths": ["dcos"]}, "no documents under dcos"),
        ({"ref": "nope"}, "cannot fetch"),
        ({"paths": ["../x"]}, "inside"),
    ],
)
def test_a_wrong_source_is_refused_and_not_recorded(assistant, repository, change, cause):
    remote = repository()
    remote.commit({"docs/faq.md": PAGE})
    with pytest.raises(InputError, match=cause):
        assistant.add(source_at(remote.url, **change))
    assert len(assistant.settings.workspace_sources()) == 1
    assert not (assistant.settings.workspace / ".sources/loader").exists()


def test_a_token_in_an_address_is_refused_without_being_repeated():
    with pytest.raises(InputError, match="credential helper") as refusal:
        source_at("https://bo:hunter22@git.example.com/acme/loader.git")
    assert "hunter22" not in str(refusal.value)


def test_the_ready_list_on_local_copies_of_its_repositories(
    assistant, repository, tmp_path, monkeypatch
):
    sources = public_docs()
    for number, source in enumerate(sources):
        pages = {f"{path}/faq.md": PAGE.replace("=8", f"={number + 10}") for path in source.paths}
        repository(source.git.removeprefix("https://github.com/")).commit(
            pages | {"README.md": OTHER}
        )
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{(tmp_path / 'remotes').as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    assert assistant.add(*sources).contents.files == 6
    for number, source in enumerate(sources):
        answer = assistant.ask(f"{source.product}: {QUESTION}")
        assert f"pool_size={number + 10}" in answer.text
        assert answer.citations[0].url.startswith(f"{source.git}/blob/")


@pytest.mark.parametrize(
    ("git", "link"),
    [
        (
            "git@github.com:acme/loader.git",
            "https://github.com/acme/loader/blob/c0/a%20b.md?plain=1#L3-L5",
        ),
        (
            "ssh://git@gitlab.acme.cn:22/ml/loader",
            "https://gitlab.acme.cn/ml/loader/-/blob/c0/a%20b.md?plain=1#L3-5",
        ),
        (
            "https://bitbucket.org/acme/loader.git",
            "https://bitbucket.org/acme/loader/src/c0/a%20b.md#lines-3:5",
        ),
    ],
)
def test_a_link_has_its_hosts_form(git, link):
    assert link_at(link_to(Source(git=git), "c0", "a b.md"), (3, 5), None) == link


def test_a_folders_web_address_gives_the_repository_branch_and_sub_path():
    source = source_at("https://github.com/acme/loader/tree/main/docs/faq")
    assert (source.git, source.ref, source.paths) == (
        "https://github.com/acme/loader",
        "main",
        ("docs/faq",),
    )
