"""Hypothesis strategies that damage a sound input, so that a parser is reached deep inside."""

import json
import math
import re
from functools import partial

import msgpack
from hypothesis import strategies as st

_WORDS = [
    *(b"", b"0", b"-1", b"0.0", b"1e308", b"1e-320", b"1e999", b"nan", b"-inf", b"9" * 5000),
    *(b"null", b"true", b"[]", b"{}", b'""', b"[" * 2000, b"\n", b"\r", b"\t", b" ", b"\0"),
    *(b",", b";", b"|", b'"', b"'", b"\\", b"=", b"~x", b"\xff" * 4, b"\x02", b"\x03", b"\x1b[2J"),
    *("é".encode(), "²".encode(), "٣".encode(), "\u2028".encode(), b'"\\ud800"', b'"\\u0000"'),
]
_VALUES = [
    *(None, True, 0, 1, -1, 2**31, 2**63 - 1, 2**64 - 1, -(2**63)),
    *(0.0, -0.5, 1e-320, 1e30, 1e308, math.inf, math.nan),
    *("", "a" * 65, "é²", "\0", "0001-01-01T00:00:00Z", [], [[]], [0] * 3, {}, {"a": {}}),
]
# Hypothesis picks the seed. Its own numbers lean to the small, and would spare a file's end.
_CHANCE = st.randoms(use_true_random=True)


def damaged(*sound):
    return _CHANCE.map(lambda chance: _bytes_damaged(chance.choice(sound), chance))


def damaged_json(sound):
    trees = _CHANCE.map(partial(_tree_damaged, json.loads(sound), _VALUES))
    return damaged(sound) | trees.map(lambda tree: json.dumps(tree).encode())


def damaged_msgpack(sound):
    trees = _CHANCE.map(partial(_tree_damaged, msgpack.unpackb(sound), [*_VALUES, b"", b"\xff"]))
    return damaged(sound) | trees.map(msgpack.packb)


def _bytes_damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        at, other = chance.randint(0, len(content)), chance.randint(0, len(content))
        piece = chance.choice([chance.choice(_WORDS), chance.randbytes(chance.choice([1, 1, 4]))])
        word = re.compile(rb"[\w.-]+").search(content, at)
        match chance.choice(["overwrite", "insert", "word"] * 2 + ["every", "cut", "splice"]):
            case "overwrite":
                content = content[:at] + piece + content[at + len(piece) :]
            case "word" if word:
                content = content[: word.start()] + piece + content[word.end() :]
            case "every":
                content = content.replace(content[at : at + 1] or b"\n", piece[:8])
            case "cut":
                content = content[:at]
            case "splice":
                content = content[:at] + content[other:]
            case _:
                content = content[:at] + piece + content[at:]
    return content


def _tree_damaged(tree, values, chance):
    """One value, at any depth, is replaced or removed."""
    if not (isinstance(tree, list | dict) and tree) or chance.random() < 0.1:
        return chance.choice(values)
    changed = tree.copy()
    key = chance.choice(list(tree) if isinstance(tree, dict) else range(len(tree)))
    if chance.random() < 0.1:
        del changed[key]
    else:
        changed[key] = _tree_damaged(tree[key], values, chance)
    return changed
