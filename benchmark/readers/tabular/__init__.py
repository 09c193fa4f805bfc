"""Reads tables as people save them. The result equals the clean file's, or a `Refusal` names the ambiguity."""

from benchmark.readers.tabular.layout import column_key, has_columns
from benchmark.readers.tabular.table import Table, read_table, table_of, tables_of

__all__ = ["Table", "column_key", "has_columns", "read_table", "table_of", "tables_of"]
