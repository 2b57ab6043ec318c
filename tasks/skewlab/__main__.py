"""The `skewlab` command."""


def main() -> None:
    from skewlab.cli import app
    from skewlab.errors import short_errors

    with short_errors():
        app()


if __name__ == "__main__":
    main()
