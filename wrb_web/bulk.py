"""Inserts many rows by COPY, which costs a fraction of the SQL that `bulk_create` builds."""

from collections.abc import Iterable
from typing import TypeVar

from django.db import connections, models

Row = TypeVar("Row", bound=models.Model)


def copy_rows(model: type[Row], rows: Iterable[Row]) -> None:
    """Constraints and triggers apply. `rows` must make no query, and serial keys are not read back."""
    database = connections["default"]
    fields = [field for field in model._meta.concrete_fields if not field.db_returning]
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    statement = f"COPY {database.ops.quote_name(model._meta.db_table)} ({columns}) FROM STDIN"
    with database.cursor() as cursor, database.wrap_database_errors, cursor.copy(statement) as copy:
        for row in rows:
            copy.write_row([field.get_db_prep_save(field.pre_save(row, True), database) for field in fields])
