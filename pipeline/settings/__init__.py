"""The settings: `config.toml` in the home folder, overridden by the environment."""

from pipeline.settings.loading import load_settings
from pipeline.settings.model import (
    HttpSettings,
    JellyfinSettings,
    LibrarySettings,
    LlmSettings,
    NotifySettings,
    QbittorrentSettings,
    Settings,
    SettingsError,
    TelegramSettings,
    TmdbSettings,
    WorkerSettings,
)
from pipeline.settings.path_map import PathMap

__all__ = [
    "HttpSettings",
    "JellyfinSettings",
    "LibrarySettings",
    "LlmSettings",
    "NotifySettings",
    "PathMap",
    "QbittorrentSettings",
    "Settings",
    "SettingsError",
    "TelegramSettings",
    "TmdbSettings",
    "WorkerSettings",
    "load_settings",
]
