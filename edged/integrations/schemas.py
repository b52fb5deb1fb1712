"""Writes the messages' JSON Schemas: python -m edged.integrations.schemas docs/schemas"""

import json
import sys
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from edged.integrations.messages import BY_TOPIC
from edged.records.message import gate_topic


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        """Leaves titles out, since they would only repeat the keys."""
        return False


def file_name(topic: str) -> str:
    return f"{topic.replace('/', '-')}.json"


def write_schemas(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for topic, model in BY_TOPIC.items():
        schema = {"$schema": _Plain.schema_dialect} | model.model_json_schema(
            schema_generator=_Plain
        )
        schema["title"] = gate_topic("<gate>", topic)
        (folder / file_name(topic)).write_text(json.dumps(schema, indent=2) + "\n")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
