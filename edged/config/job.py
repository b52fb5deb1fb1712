"""Hands a loaded config to a child process as plain data, since the file may have been edited."""

from pathlib import Path
from typing import Any

from edged.config.model import Config


def job_for(config: Config, **more: Any) -> dict[str, Any]:
    """Returns the config, and whatever more a child needs, as plain data."""
    tables = config.model_dump(mode="json", exclude_none=True)
    return {"config": tables, "folder": str(config.folder.absolute()), **more}


def config_of(job: dict[str, Any]) -> Config:
    return Config.model_validate(job["config"], context={"folder": Path(job["folder"])})
