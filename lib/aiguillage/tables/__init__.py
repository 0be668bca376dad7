"""A theme's CSV files and workbooks: read as people save them, kept in DuckDB, and linked to questions."""

from aiguillage.tables.catalog import Tables
from aiguillage.tables.series import Series
from aiguillage.tables.table import Cell, Column, Row, Table

__all__ = ["Cell", "Column", "Row", "Series", "Table", "Tables"]
