"""Settings: flags over ASSISTANT_* variables over assistant.toml over the defaults."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from assistant.errors import InputError
from assistant.workspace import SETTINGS_FILE, Workspace, bundled


class Source(BaseModel):
    """A file or folder to index."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    path: Path
    name: str = ""
    """What a chat group is limited to; by default, the last part of the path."""
    trust_replies: bool = False
    """Counts unconfirmed replies as evidence, for forums where nobody marks anything."""


Names = Annotated[tuple[str, ...], Field(min_length=1)]


class BotSettings(BaseModel):
    """The `[dingtalk]` table, and most of `[slack]`. Credentials are never among the settings."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    maintainers: tuple[str, ...] = ()
    call: tuple[str, ...] = ()
    """Who is mentioned when there is no answer."""
    limit: dict[str, Names] = {}
    """By group or channel, the only sources that show there. `*` stands for all the others."""
    per_minute: int = Field(default=10, ge=1)
    timeout: float = Field(default=15, gt=0)


class SlackSettings(BotSettings):
    accept_reaction: str = "white_check_mark"
    listen: tuple[str, ...] = ()
    sure: float = Field(default=0.8, ge=0, le=1)


class Settings(BaseSettings):
    """Every setting; docs/settings.md describes them. `Settings.load` also reads the file."""

    model_config = SettingsConfigDict(
        env_prefix="ASSISTANT_", env_ignore_empty=True, frozen=True, extra="forbid"
    )

    workspace: Path = Field(default_factory=lambda: Workspace.find().root)
    index: Path | None = None
    sources: tuple[Source, ...] = ()

    strictness: float = Field(default=0.5, ge=0, le=1)

    model: str = "auto"
    deadline: float = Field(default=60, ge=0)
    batch_deadline: float = Field(default=0, ge=0)
    context_tokens: int = Field(default=4096, ge=512)
    answer_tokens: int = Field(default=320, ge=16)
    threads: int | None = Field(default=None, ge=1)
    gpu_layers: int = Field(default=-1, ge=-1)

    embedder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    checker: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    models_dir: Path | None = None

    keep_days: float = Field(default=90, ge=0)
    queue: int = Field(default=64, ge=1)
    model_queue: int = Field(default=2, ge=1)
    login: SecretStr | None = None
    maintainer_token: SecretStr | None = Field(default=None, min_length=12)

    slack: SlackSettings = SlackSettings()
    dingtalk: BotSettings = BotSettings()

    @field_validator("sources", mode="before")
    @classmethod
    def _accept_bare_paths(cls, sources: Any) -> Any:
        if not isinstance(sources, list | tuple):
            return sources
        return [{"path": item} if isinstance(item, str | Path) else item for item in sources]

    @classmethod
    def load(cls, workspace: Path | str | None = None, **overrides: Any) -> "Settings":
        """Read the workspace's settings. An override of None counts as not given."""
        place = Workspace.find(Path(workspace) if workspace else None)
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            values = _read_file(place) | EnvSettingsSource(cls)() | given
            values["workspace"] = place.root
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = ".".join(str(part) for part in problem["loc"])
            cause = "no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise InputError(
                f"The setting `{name}` is wrong: {cause}. Correct it in {SETTINGS_FILE}, "
                "the ASSISTANT_* variable or the flag."
            ) from None
        except SettingsError as error:
            raise InputError(
                f"An ASSISTANT_* variable is wrong: {error}. Lists are JSON."
            ) from None

    @property
    def index_dir(self) -> Path:
        return (self.index or self.workspace / "index").expanduser().absolute()

    @property
    def team_corpus(self) -> Path:
        """Where the answers that maintainers write, and their uploads, are saved."""
        return self.workspace / "corpus" / "team"

    def locate(self, relative: str) -> Path:
        """A corpus, prompt or case file: the workspace's own, else the shipped one."""
        return Workspace(self.workspace).own_or_bundled(relative)

    def workspace_sources(self) -> tuple[Source, ...]:
        """The listed sources with absolute paths; without a list, the `corpus` folder."""
        listed = tuple(
            source.model_copy(update={"path": self.workspace / source.path.expanduser()})
            for source in self.sources
        )
        corpus = self.locate("corpus")
        if not listed and list(corpus.glob("*")) == [self.team_corpus]:
            corpus = bundled("corpus")  # A first saved answer must not displace the starter corpus.
        return listed or (Source(path=corpus),)


def _read_file(place: Workspace) -> dict[str, Any]:
    path = place.settings_file
    if not path.is_file():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise InputError(f"{path} cannot be read: {error}. Save it as TOML in UTF-8.") from None
    # Paths in the file are relative to the file, wherever the command runs.
    for name in ("index", "models_dir", "model", "embedder", "reranker", "checker"):
        if isinstance(values.get(name), str):
            local = place.root / Path(values[name]).expanduser()
            if name in ("index", "models_dir") or local.exists():
                values[name] = str(local)
    return values
