"""Names that tell things apart."""

from collections.abc import Iterable


def distinct_names(given: Iterable[object], taken: Iterable[str] = ()) -> list[str]:
    """Keep each name where possible: a second `age` becomes age_2, and a blank column_3."""
    wanted = [
        " ".join(str(name).split()) or f"column_{place}" for place, name in enumerate(given, 1)
    ]
    used = set(taken)
    reserved = used | set(wanted)
    names = []
    for stem in wanted:
        name, copy = stem, 1
        while name in (used if copy == 1 else reserved):
            copy += 1
            name = f"{stem}_{copy}"
        used.add(name)
        reserved.add(name)
        names.append(name)
    return names
