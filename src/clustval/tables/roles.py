"""What a column is for: a measurement, a category, or something to keep out of distances."""

import re
from enum import Enum
from functools import lru_cache

import numpy as np
import pandas as pd

from clustval.runtime.arrays import Floats
from clustval.tables.cells import is_date

MAX_CATEGORIES = 60


class Role(Enum):
    """A column's role. The value is how the notes describe it."""

    NUMBER = "a number"
    CATEGORY = "a category"
    IDENTIFIER = "an identifier"
    ROW_NUMBER = "row numbers"
    DATE = "dates or times"
    TEXT = "free text"
    MANY_CATEGORIES = "too many categories"
    LABELS = "an earlier labelling"
    CONSTANT = "constant"
    EMPTY = "empty"
    SPARSE = "mostly empty"


# These match a name in the form that `words_of` gives it.
_CODE_NAME = re.compile(
    r"(.* )?(id|uuid|guid|zip|zipcode|postcode|plz|sku|isbn|ssn|(zip|post|postal) code)|id .*"
    r"|(.* )?identifier"
    r"|(cust|customer|user|client|order|product|item|row|record|account|patient|store)id"
    r"|(subject|sample|student|employee|member|person|user|p|u)id|id(no|nr|num|number|code)|mrn"
)
_KEY_NAME = re.compile(
    r"(.* )?(no|nr|num|number|key|code|ref|phone|mobile)|.*(nummer|nr)|#|n°|№|unnamed \d+"
    r"|index|idx|row|rownames|record|obs|case|serial|customer|client|account|member|user|patient"
    r"|subject|sample|participant|respondent|employee|student|order|invoice|cust|acct|kunde|cliente"
)
_MEASURE_NAME = re.compile(r"[a-z] ?\d*|\d+|(.* )?(year|age|time|count|depth|rank|score)( .*)?")
_DATE_NAME = re.compile(
    r"(.* )?(date|datum|fecha|timestamp|dob|joined|created|updated|signup|since|when)( .*)?"
    r"|.* (at|on)"
)
_CLUSTERER = (
    r"leiden|louvain|k ?means|k ?medoids|h?dbscan|hdb|optics|gmm|mclust|hclust|agglo(merative)?"
    r"|hierarchical|spectral|birch|mean ?shift|phenograph|flowsom|snn res"
)
_LABELS_NAME = re.compile(
    rf"(.* )?(label|cluster|clustering|clust)s?( ?(id|no|nr|num|number|#|assignment|k? ?\d[\d ]*))?"
    rf"|(cluster|label)s? ({_CLUSTERER}|true|pred|predicted|[a-z])( ?k? ?[\d ]+)?"
    rf"|(.* )?({_CLUSTERER})( ?(k|r|res|eps|mcs|n)? ?\d[\d ]*)*|(km|hc|pam|ward) ?k? ?\d+"
)
# These name known classes only if the values are few: a target may also be one for sales.
_TRUTH_NAME = re.compile(
    r"((true|predicted|pred|assigned|customer) )?(target|(ground ?)?truth|gt|class|classe|clase"
    r"|klasse|species|variety|cultivar|diagnosis|outcome|segment|cell ?type|classification"
    r"|prediction|predicted|pred|partition|assignment|digit)( (id|name|code|no|\d+))?|y (true|pred)"
)
# As words these are categories like any other. As 1, 2, 3 they number the groups.
_GROUP_NAME = re.compile(
    r"(group|grp|gruppe|(sub)?type|category|kind|topic|community)( (no|nr|\d+))?"
)
# Numbers that stand for names, and have no order.
_NOMINAL_NAME = re.compile(
    r"(.* )?(region|channel|country|city|district|gender|sex|race|ethnicity|religion|nationality"
    r"|marital( status)?|occupation|department|brand|colou?r|type|category|(?<=\w )code)( code)?"
    r"|state|store|branch|site|batch|zone"
)
_AMOUNT_NAME = re.compile(r"^(n|num|number|no|nb|total|has|is) |\b(per|of|in|to|by)\b")
_TEXT_NAME = re.compile(r"(.* )?(note|comment|remark|description)s?")
_PERSON_NAME = re.compile(r"((first|last|full|customer) ?)?name|surname|e ?mail")


def number_role(name: str, values: Floats, is_first: bool) -> Role:
    """Judge a column of numbers with no gaps. In doubt it is a measurement."""
    head = values[:1000]
    if (head == head[0]).all() and (values == head[0]).all():
        return Role.CONSTANT
    words = words_of(name)
    if not np.isfinite(head).all():
        return Role.NUMBER
    if _DATE_NAME.fullmatch(words) and _are_serial_dates(head):
        return Role.DATE
    if (head != np.round(head)).any() or _MEASURE_NAME.fullmatch(words):
        return Role.NUMBER
    if role := _code_role(words, values):
        return role
    if _are_compact_dates(head):
        return Role.DATE
    if _CODE_NAME.fullmatch(words):
        return Role.CATEGORY if _are_few(len(pd.unique(values)), len(values)) else Role.IDENTIFIER
    distinct = len(np.unique(head))
    if distinct > MAX_CATEGORIES and head.min() >= 10_000 and _KEY_NAME.fullmatch(words):
        return Role.IDENTIFIER  # a customer's number, on each of their orders
    if distinct < 0.95 * len(head) or head.min() < 0:
        return Role.NUMBER
    return _distinct_integers_role(words, values, is_first)


@lru_cache(maxsize=4096)
def has_telling_name(name: str, is_whole: bool) -> bool:
    """Whether the name could make a column of numbers something other than a measurement."""
    of_whole = (_CODE_NAME, _KEY_NAME, _LABELS_NAME, _TRUTH_NAME, _GROUP_NAME, _NOMINAL_NAME)
    patterns = (_DATE_NAME, *(of_whole if is_whole else ()))
    return name.startswith("certainty") or any(each.fullmatch(words_of(name)) for each in patterns)


def _code_role(words: str, values: Floats) -> Role | None:
    """Judge whole numbers under a name that says that they are codes."""
    if _AMOUNT_NAME.search(words):
        return None
    if _LABELS_NAME.fullmatch(words):
        return Role.LABELS
    is_class = _TRUTH_NAME.fullmatch(words) or _GROUP_NAME.fullmatch(words)
    if not (is_class or _NOMINAL_NAME.fullmatch(words)):
        return None
    levels = pd.unique(values)
    if not _are_few(len(levels), len(values)):
        return None
    if is_class:
        return Role.LABELS if np.abs(levels).max() <= MAX_CATEGORIES else None
    return None if set(levels) == {0, 1} else Role.CATEGORY  # a flag is a number already


def _distinct_integers_role(words: str, values: Floats, is_first: bool) -> Role:
    low, high, size = float(values.min()), float(values.max()), len(values)
    is_unnamed = bool(re.fullmatch(r"column \d+", words))
    is_rising = bool((values[1:] > values[:-1]).all())
    if high - low == size - 1 and (
        (is_first and size >= 20) or (is_rising and size >= (4 if is_unnamed else 20))
    ):
        return Role.ROW_NUMBER
    if _KEY_NAME.fullmatch(words):
        return Role.IDENTIFIER
    if is_first and is_unnamed and is_rising and size >= 20 and np.median(np.diff(values)) == 1:
        return Role.ROW_NUMBER  # thinned by a filter
    # So many measurements in so narrow a range would have ten ties, and these have none.
    if is_first and size**2 / 2 > 10 * (high - low) and len(pd.unique(values)) == size:
        return Role.IDENTIFIER
    if size >= 20 and low >= 1e9 and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return Role.IDENTIFIER  # telephone and card numbers
    return Role.NUMBER


def text_role(name: str, sample: pd.Series) -> Role:
    """Judge a column of anything but numbers from a sample of its categories."""
    levels = [str(level) for level in sample.cat.categories]
    words = words_of(name)
    if sum(map(is_date, levels[:100])) > 0.8 * len(levels[:100]):
        return Role.DATE
    if _LABELS_NAME.fullmatch(words) and not _AMOUNT_NAME.search(words):
        return Role.LABELS
    if _TEXT_NAME.fullmatch(words) or np.mean([level.count(" ") for level in levels]) >= 5:
        return Role.TEXT
    if _PERSON_NAME.fullmatch(words):
        return Role.IDENTIFIER
    if _are_few(len(levels), sample.count()):
        return Role.LABELS if _TRUTH_NAME.fullmatch(words) else Role.CATEGORY
    if np.mean([level.count(" ") for level in levels]) >= 2:
        return Role.TEXT
    return Role.IDENTIFIER if len(levels) > 0.8 * sample.count() else Role.MANY_CATEGORIES


def _are_few(levels: int, rows: int) -> bool:
    return levels <= MAX_CATEGORIES and levels <= (rows / 2 if rows > 10 else max(1, rows - 1))


def _are_serial_dates(values: Floats) -> bool:
    """Whether these are a spreadsheet's days, or Unix seconds or milliseconds, of recent years."""
    spans = [(10_000, 60_000), (3e8, 3e9), (3e11, 3e12)]
    return any(low < values.min() and values.max() < high for low, high in spans)


def _are_compact_dates(values: Floats) -> bool:
    """Whether every value reads as 20240131 does."""
    if values.min() < 19000101 or values.max() > 21001231:
        return False
    month, day = values // 100 % 100, values % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """Return 'customer id' for CustomerID, customer_id and Customer-Id."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    return re.sub(r"[\s_.:=()-]+", " ", parted).lower().strip()
