"""The `indices` command. Its docstring is its help."""


def indices(name: str | None = None, /, *, json: bool = False) -> None:
    """List the indices, or explain one.

    Parameters
    ----------
    name
        An index, by our name or another package's.
    json
        Print one JSON object.
    """
    from clustval.cli.catalogue import show_catalogue

    show_catalogue(name, json)
