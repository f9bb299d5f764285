"""Tables as people really save them: reading, choosing columns, encoding and writing back."""

from clustval.tables.atomic import atomic_path, check_destination
from clustval.tables.features.encoding import Encoding, encode
from clustval.tables.labels import label_column, labelings_in, read_labels, split_label_file
from clustval.tables.read import read_table
from clustval.tables.table import Table, as_table
from clustval.tables.write import check_output, write_labels

__all__ = [
    "Encoding",
    "Table",
    "as_table",
    "atomic_path",
    "check_destination",
    "check_output",
    "encode",
    "label_column",
    "labelings_in",
    "read_labels",
    "read_table",
    "split_label_file",
    "write_labels",
]
