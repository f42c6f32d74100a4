"""The operator's settings, from `CHATTERGRAM_*` variables or the settings file."""

import os
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from config.memory import default_cache_mb
from lm.cores import usable_cores
from lm.errors import Refusal

ENV_PREFIX = "CHATTERGRAM_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
    )

    discord_token: SecretStr | None = Field(
        None, validation_alias="DISCORD_TOKEN", description="The bot's token."
    )
    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("chattergram", appauthor=False) / "data",
        description="The folder that holds the store.",
    )
    data_key: SecretStr | None = Field(None, description="The key that encrypts the store.")
    learn_from_messages: bool = Field(
        False, description="Allow learning from Discord messages, which needs Discord's permission."
    )
    slash_only: bool = Field(False, description="Run without the Message Content intent and `!` commands.")
    contact: str = Field("", description="How members reach the operator about their data.")
    privacy_url: str = Field("", description="Where the operator's full privacy policy is published.")
    model_cache_mb: int = Field(
        default_factory=default_cache_mb, ge=16, description="The bound on fitted models kept in memory."
    )
    max_upload_mb: int = Field(100, ge=1, description="The largest attachment that is downloaded.")
    max_train_minutes: float = Field(
        10, gt=0, allow_inf_nan=False, description="The longest that one `train` may run."
    )
    max_channel_tokens: int = Field(
        60_000_000, ge=1, description="The most text in a channel's corpus, at five characters a token."
    )
    max_server_mb: int = Field(4096, ge=1, description="The most stored text that one server may have.")
    job_workers: int = Field(
        default_factory=lambda: max(1, usable_cores() // 2),
        ge=1,
        description="How many jobs of each kind run at once.",
    )
    scheduler: str = Field("", description="The address of a Dask scheduler that runs the jobs.")
    scheduler_ca: Path | None = Field(
        None, description="The PEM file of the authority that signed the cluster's certificates."
    )
    scheduler_certificate: Path | None = Field(
        None, description="The PEM file of the bot's certificate for the cluster."
    )
    scheduler_key: Path | None = Field(
        None, description="The PEM file of that certificate's key, if it is apart."
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="How much `run` logs."
    )

    @property
    def store_key(self) -> str | None:
        return self.data_key.get_secret_value() if self.data_key else None

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.lower()

    @field_validator("data_dir", "scheduler_ca", "scheduler_certificate", "scheduler_key")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()


def settings_file() -> Path:
    """The file that `setup` writes: the one that `CHATTERGRAM_SETTINGS` names, or one in the
    user's folder."""
    named = os.environ.get(f"{ENV_PREFIX}SETTINGS")
    return (
        Path(named).expanduser()
        if named
        else platformdirs.user_config_path("chattergram", appauthor=False) / "settings.env"
    )


def load_settings(**overrides: Any) -> Settings:
    """Read the settings. Overrides beat variables, which beat the file; an override of None is ignored."""
    given = {name: value for name, value in overrides.items() if value is not None}
    try:
        return Settings(_env_file=settings_file(), **given)  # type: ignore[call-arg]
    except ValidationError as error:
        fault = error.errors()[0]
        raise Refusal(
            f"{ENV_PREFIX}{str(fault['loc'][0]).upper()} is not valid: {fault['msg'].lower()}. "
            f"Correct it in the environment or in {settings_file()}."
        ) from None
    except UnicodeError:
        raise Refusal(f"{settings_file()} is not in UTF-8. Save it again with that encoding.") from None
    except OSError as error:
        raise Refusal(
            f"{settings_file()} cannot be read: {error.strerror}. Run this as the user who owns it."
        ) from None
