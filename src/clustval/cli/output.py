"""Where a command's result goes."""

import json as json_module
from dataclasses import dataclass
from typing import Any

from cyclopts import Parameter


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    """What to print and write.

    Parameters
    ----------
    json
        Print one JSON object instead of a table.
    """

    json: bool = False

    def show(self, result: Any) -> None:
        if self.json:
            print_json(result.to_dict())
        else:
            print(result)


def print_json(record: Any) -> None:
    print(json_module.dumps(record, indent=2, allow_nan=False))
