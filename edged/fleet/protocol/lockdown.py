"""The hub's latest order to every gate, as the hub gave it or a gate obeyed it."""

from edged.fleet.protocol.messages import Lockdown
from edged.store.database import Database


def last_order(database: Database) -> Lockdown:
    return Lockdown(database.get("order_version", 0), bool(database.get("order_is_on")))


def keep_order(database: Database, order: Lockdown) -> None:
    database.put("order_version", order.version)
    database.put("order_is_on", order.is_on)
