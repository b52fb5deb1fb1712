"""A loaded config as plain data for a child process, which must not read an edited file."""

from pathlib import Path
from typing import Any

from edged.config.model import Config


def job_for(config: Config, **more: Any) -> dict[str, Any]:
    tables = config.model_dump(mode="json", exclude_none=True)
    return {"config": tables, "folder": str(config.folder.absolute()), **more}


def config_of(job: dict[str, Any]) -> Config:
    return Config.model_validate(job["config"], context={"folder": Path(job["folder"])})
