"""The writes that keep someone out. Their transactions may use the disk's reserve."""

_URGENT = {
    "touches": "new.standing != 'active'",  # revoked or erased where the roster is written
    "withdrawn": "1",  # the same at a gate in a fleet
    "meta": "new.name = 'lockdown' AND new.value",
}

TRIGGERS = [
    f"""
    CREATE TEMP TRIGGER urgent_{table} BEFORE INSERT ON main.{table} WHEN {condition}
    BEGIN SELECT use_reserve(); END
    """
    for table, condition in _URGENT.items()
]
