"""The app on waitress, a production WSGI server."""

import ipaddress
import logging
import os
import socket
import sys
from pathlib import Path

from waitress import create_server

from skewlab.base.errors import SkewlabError
from skewlab.base.processes import cores
from skewlab.web.app import create_app
from skewlab.web.questions import MAX_BODY

THREADS = 8


def run(root: Path, host: str, port: int) -> None:
    _never_fork()
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    names = {"localhost", host}
    if not ipaddress.ip_address(address).is_loopback:
        names.add(socket.gethostname())
        print(
            f"warning: there is no login. Whoever reaches {host} can use the models and read the reports, "
            "which quote your data.",
            file=sys.stderr,
        )
    # Requests take turns at the models, so a queue is no cause for a warning.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = create_server(
        create_app(root, names),
        sockets=[listener],
        threads=THREADS,
        ident="skewlab",
        # Above the app's own limit, so that a body somewhat too big gets the app's explanation.
        max_request_body_size=4 * MAX_BODY,
    )
    shown = f"[{address}]" if ":" in address else address
    print(f"Serving {root} at http://{shown}:{port}/ (Ctrl-C stops it)", flush=True)
    server.run()


def _never_fork() -> None:
    """A fork of a threaded process can deadlock. TensorFlow uses threads, so it keeps all the cores."""
    os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(cores()))
    os.environ["SKEWLAB_CORES"] = "1"


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise SkewlabError(
            f"Cannot listen on {host}:{port}: {cause}. Give another --port or --host."
        ) from None
