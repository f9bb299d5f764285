"""The output of `clustval indices`."""

from clustval.api.listing import describe
from clustval.api.plain import plain
from clustval.cli.output import print_json
from clustval.indices.registry import INDICES


def show_catalogue(name: str | None, as_json: bool) -> None:
    records = {each.name: describe(each) for each in ([INDICES[name]] if name else INDICES)}
    if as_json:
        print_json(plain(records))
    else:
        for record in records.values():
            print(record["name"], record["description"].splitlines()[0])
