"""The base of every table in a config file.

Sensor drivers declare their tables with it too and cannot import `edged`, so `sensors` defines it.
"""

from sensors.settings import CREDENTIALS, ConfigPath, Settings, beside, explain

__all__ = ["CREDENTIALS", "ConfigPath", "Settings", "beside", "explain"]
