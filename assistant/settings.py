"""Settings: flags over ASSISTANT_* variables over assistant.toml over the defaults."""

import re
import tomllib
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from assistant.errors import InputError
from assistant.workspace import CHECKOUTS, SETTINGS_FILE, Workspace, bundled

DEFAULT_EMBEDDER = "ibm-granite/granite-embedding-107m-multilingual"
FORMER_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
"""The default of index format 2."""
SERVICES = ("github", "discourse", "sitemap")
_WEB_ADDRESS = r"^(?:https?://[^\s@?#]+)?$"


class Source(BaseModel):
    """A file, a folder, a git repository or a live service to index; docs/sources.md describes the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    path: Path = Path()
    """For a repository or a service, its copy in the workspace."""
    git: str = ""
    ref: str = Field(default="", pattern=r"^(?:\w[\w./+-]*)?$")
    paths: tuple[str, ...] = ()
    name: str = Field(default="", pattern=r"^(?:[^./\\:\n][^/\\:\n]*)?$")
    product: str = ""
    trust: Literal["marks", "replies", "none"] = "marks"
    maintainers: tuple[str, ...] = ()
    url: str = Field(default="", pattern=_WEB_ADDRESS)
    kind: Literal["", "docs", "forum"] = ""
    exclude: tuple[str, ...] = ()
    trust_replies: bool = False
    """Another way to write `trust = "replies"`."""
    github: str = Field(default="", pattern=r"^(?:https?://[^\s@?#/]+/[\w.-]+/[\w.-]+)?$")
    discourse: str = Field(default="", pattern=_WEB_ADDRESS)
    sitemap: str = Field(default="", pattern=_WEB_ADDRESS)
    token_variable: str = Field(default="", pattern=r"^(?:[A-Z_][A-Z0-9_]{0,60})?$")

    @property
    def service(self) -> str:
        return next((name for name in SERVICES if getattr(self, name)), "")

    @property
    def remote(self) -> str:
        """The address that it is fetched from, if any."""
        return self.git or self.github or self.discourse or self.sitemap

    @property
    def forum(self) -> str:
        """Without the category that `discourse` may name."""
        return self.discourse.partition("/c/")[0]

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        given = {"path": given} if isinstance(given, str | Path) else given
        if not isinstance(given, dict):
            return given
        places = [name for name in ("git", *SERVICES) if given.get(name)]
        if not (given.get("path") or places) or places[1:]:
            raise ValueError(
                "it needs `path`, or one of `git`, `github`, `discourse` and `sitemap`"
            )
        if places and places[0] in SERVICES:
            address = str(given[places[0]]).rstrip("/")
            parts = [*address.partition("://")[2].split("/"), ""]
            usual = f"{parts[-2]}-issues" if places == ["github"] else parts[0].replace(":", "-")
            given = given | {places[0]: address, "name": given.get("name") or usual.lstrip(".")}
            if places == ["github"] and set(given.get("paths", ())) - {"issues", "discussions"}:
                raise ValueError("the parts of a GitHub source are `issues` and `discussions`")
            if places == ["discourse"] and given.get("paths"):
                raise ValueError("for a part of a forum, give its category's address")
        if given.get("git") and not given.get("name"):
            last = re.split(
                r"[/\\:]", str(given["git"]).rstrip("/").removesuffix(".git").rstrip("/")
            )[-1]
            given = given | {"name": last}
        return {"trust": "replies"} | given if given.get("trust_replies") else given

    @field_validator("git")
    @classmethod
    def _holds_no_secret(cls, git: str) -> str:
        if re.match(r"https?://[^/]*@|\w+://[^/:]*:[^/]*@", git):
            raise ValueError("a login in the address would be stored; use git's credential helper")
        return git

    @field_validator("paths")
    @classmethod
    def _stay_inside(cls, paths: tuple[str, ...]) -> tuple[str, ...]:
        inner = [PurePosixPath(path.replace("\\", "/").strip("/")) for path in paths]
        if any(".." in path.parts or re.search(r"[:\n]", str(path)) for path in inner):
            raise ValueError("a sub-path must lie inside its source")
        return () if PurePosixPath() in inner else tuple(map(str, inner))


Names = Annotated[tuple[str, ...], Field(min_length=1)]


class BotSettings(BaseModel):
    """The `[dingtalk]` and `[feishu]` tables, and most of `[slack]`. Credentials are never among the settings."""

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


class PublicSettings(BaseModel):
    """The `[public]` table."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sources: tuple[str, ...] = ()
    origins: tuple[str, ...] = ()
    per_minute: int = Field(default=10, ge=1)
    proxies: tuple[str, ...] = ()
    """The addresses whose X-Forwarded-For is believed."""

    @field_validator("origins")
    @classmethod
    def _are_origins(cls, origins: tuple[str, ...]) -> tuple[str, ...]:
        plain = tuple(origin.rstrip("/").lower() for origin in origins)
        if not all(re.fullmatch(r"\*|https?://[^\s/@?#*]+", origin) for origin in plain):
            raise ValueError("an origin has no path, as in https://docs.example.com")
        return plain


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
    model_key: SecretStr | None = None
    model_timeout: float = Field(default=30, gt=0)
    model_requests: int = Field(default=8, ge=1)

    embedder: str = DEFAULT_EMBEDDER
    reranker: str = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
    checker: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    models_dir: Path | None = None
    device: str = ""

    contact: str = Field(default="", max_length=300)

    keep_days: float = Field(default=90, ge=0)
    queue: int = Field(default=64, ge=1)
    model_queue: int = Field(default=2, ge=1)
    login: SecretStr | None = None
    maintainer_token: SecretStr | None = Field(default=None, min_length=12)

    slack: SlackSettings = SlackSettings()
    dingtalk: BotSettings = BotSettings()
    feishu: BotSettings = BotSettings()
    public: PublicSettings = PublicSettings()

    _sources_follow_file: bool = PrivateAttr(default=False)

    @field_validator("model")
    @classmethod
    def _is_plain_address(cls, model: str) -> str:
        if "://" in model and not re.fullmatch(
            r"https?://(?:[\w.-]+|\[[\w:]+\])(?::\d{1,5})?(?:/[^\s?#@]*)?(?:#.*)?", model
        ):
            raise ValueError(
                "a server's address is http://HOST:PORT/v1#NAME, and its key goes in ASSISTANT_MODEL_KEY"
            )
        return model

    @property
    def model_is_remote(self) -> bool:
        return "://" in self.model

    @classmethod
    def load(cls, workspace: Path | str | None = None, **overrides: Any) -> "Settings":
        """Read the workspace's settings. An override of None counts as not given."""
        place = Workspace.find(Path(workspace) if workspace else None)
        given = {name: value for name, value in overrides.items() if value is not None}
        try:
            given = EnvSettingsSource(cls)() | given | {"workspace": place.root}
            settings = cls(**_read_file(place) | given)
            settings._sources_follow_file = "sources" not in given
            return settings
        except ValidationError as error:
            name, cause = first_problem(error)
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

    def listed_sources(self) -> tuple[Source, ...] | None:
        """As assistant.toml has them now, so that a running server follows `assistant add`."""
        follows = self._sources_follow_file and Workspace(self.workspace).settings_file.is_file()
        current = Settings.load(self.workspace) if follows else self
        if "sources" not in current.model_fields_set:
            return None
        return tuple(map(self.placed, current.sources))

    def placed(self, source: Source) -> Source:
        """The source with an absolute path."""
        path = Path(CHECKOUTS, source.name) if source.remote else source.path.expanduser()
        return source.model_copy(update={"path": (self.workspace / path).resolve()})

    def workspace_sources(self) -> tuple[Source, ...]:
        """The listed sources; without a list, the `corpus` folder."""
        if (listed := self.listed_sources()) is not None:
            return listed
        corpus = self.locate("corpus")
        if list(corpus.glob("*")) == [self.team_corpus]:
            corpus = bundled("corpus")  # A first saved answer must not displace the starter corpus.
        return (Source(path=corpus.resolve()),)


def first_problem(error: ValidationError) -> tuple[str, str]:
    """The field's name and what is wrong with it, without its value: that may be a secret."""
    problem = error.errors()[0]
    causes = {
        "extra_forbidden": "no such setting",
        "tuple_type": 'it must be a list, such as ["a"]',
        "string_pattern_mismatch": "its form is not allowed",
    }
    cause = causes.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return ".".join(str(part) for part in problem["loc"]), cause


def _read_file(place: Workspace) -> dict[str, Any]:
    path = place.settings_file
    if not path.is_file():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
        raise InputError(
            f"{path} cannot be read: {error}. Save it as TOML in UTF-8, with / in paths."
        ) from None
    # Paths in the file are relative to the file, wherever the command runs.
    for name in ("index", "models_dir", "model", "embedder", "reranker", "checker"):
        if isinstance(values.get(name), str):
            local = place.root / Path(values[name]).expanduser()
            if name in ("index", "models_dir") or local.exists():
                values[name] = str(local)
    return values
