"""Records as the JSON that the tables hold."""

from datetime import date

from pydantic import TypeAdapter

from edged.records.group import Group
from edged.records.person import Person

PERSON = TypeAdapter(Person)
GROUPS = TypeAdapter(tuple[Group, ...])
DATES = TypeAdapter(tuple[date, ...])
