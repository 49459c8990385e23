import subprocess

import pytest

from assistant import Assistant, Settings
from assistant.sources.catalog import create_workspace


class Repository:
    def __init__(self, folder):
        self.folder, self.url = folder, folder.as_uri()
        folder.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        run = subprocess.run(
            ["git", *who, *arguments], cwd=self.folder, capture_output=True, text=True, check=True
        )
        return run.stdout.strip()

    def commit(self, files, day="2024-03-05"):
        """A file whose content is None is deleted."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(content, encoding="utf-8")
        self.git("add", "--all")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{day}T12:00:00Z")
            self.git("commit", "--quiet", "-m", "Change the docs")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repository(tmp_path):
    return lambda name="loader": Repository(tmp_path / "remotes" / name)


@pytest.fixture
def assistant(tmp_path, embedder, reranker):
    settings = Settings.load(create_workspace(tmp_path / "工作 区"), model="none")
    return Assistant(settings, embedder=embedder, reranker=reranker)
