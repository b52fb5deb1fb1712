import logging
import signal
import sys
from contextlib import ExitStack

from edged.cli.options import ConfigOption
from edged.cli.output import progress_bars


def run(config: ConfigOption = None) -> None:
    """Run the gate until it is stopped."""
    from edged.config.load import load_config
    from edged.daemon.gate import running_gate
    from edged.daemon.threads import Threads

    loaded = load_config(config)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("edged").setLevel(logging.INFO)
    threads = Threads()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit())
    with ExitStack() as stack:
        with progress_bars() as progress:
            stack.enter_context(running_gate(loaded, threads, progress))
        threads.stopping.wait()
    sys.exit(f"edged: {threads.failure}")
