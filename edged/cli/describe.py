"""A decision or event in one line."""

from edged.records.message import Message

_HEAD = ("schema", "gate", "epoch", "seq", "time", "event")


def describe(message: Message) -> str:
    person = message.get("person") or ("(erased)" if message.get("erased") else "")
    if "event" in message:
        shown = {k: v for k, v in message.items() if k not in (*_HEAD, "person", "erased")}
        details = [f"{key}: {value}" for key, value in shown.items()]
        return "  ".join(filter(None, [message["event"], person, *details]))
    problems = message.get("problems", {})
    traits = [f"{trait} {score:.1f}" for trait, score in message["scores"].items()]
    traits += [f"{trait}: {problems.get(trait, why)}" for trait, why in message["missing"].items()]
    parts = [
        f"{message['decision']} {person}".strip(),
        message["reason"],
        f"by {message['presented']}" if "presented" in message else "",
        f"score {message['fused_score']:.2f}, needs {message['threshold']:.2f}" if traits else "",
        f"({', '.join(traits)})" if traits else "",
    ]
    return "  ".join(filter(None, parts))
