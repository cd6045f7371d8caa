"""The database: its tables, and the queries on them.

Statements that a night runs for every universe are built once, as building one costs more than running it.
"""
