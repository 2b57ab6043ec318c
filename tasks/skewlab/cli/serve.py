"""`skewlab serve`."""

from typing import Annotated

from typer import Option


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="The address to listen on. There is no login.")] = "127.0.0.1",
) -> None:
    """Start the web app and its JSON API, for every trained study of this workspace."""
    from skewlab.workspace import Workspace

    root = Workspace.find().root

    from skewlab.web.server import run

    run(root, host, port)
