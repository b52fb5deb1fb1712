"""Runs `edged` commands as its `main` does, but in this process, where the kernels are warm."""

import contextlib
import io
import json
import sys
from dataclasses import dataclass
from unittest import mock


@dataclass
class Ran:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def refused(self, cause):
        """Exit status 2, with one line that names the cause."""
        assert self.status == 2, self
        assert len(self.err.splitlines()) == 1, self.err
        return cause in self.err


def edged(*words):
    from edged.cli.main import main

    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["edged", *map(str, words)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit_:
            return Ran(exit_.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("main returned without a status")
