"""A theme's CSV files and workbooks, read as people save them, and queried without SQL or code."""

from aiguillage.tables.catalog import Tables
from aiguillage.tables.series import Series
from aiguillage.tables.table import Cell, Column, Row, Table

__all__ = ["Cell", "Column", "Row", "Series", "Table", "Tables"]
