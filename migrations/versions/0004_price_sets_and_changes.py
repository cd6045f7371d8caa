"""Price sets, and inputs that are only added to.

Each universe gets a price set of its own with exactly its returns, so every answer stays. The next update moves the
Yahoo universes onto one set; their publications go on pointing at the returns that they were computed from.
"""

from datetime import UTC, datetime
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

METHOD = {  # what a parameter that was not stored has meant so far
    "preset": "default",
    "window": 60,
    "standardize": False,
    "share_threshold": None,
    "cumulative_threshold": 0.9,
    "variance_threshold": 0.9,
    "isomap_neighbours": 10,
    "neighbours": 20,
    "half_life": 10,
    "sparsity": None,
    "steps": None,
}
_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
# A change of prices or members overwrote the inputs of earlier revisions, and those of a date that waits.
_MARK_DISCARDED = """
UPDATE publications SET inputs_kept = false
WHERE EXISTS (
    SELECT 1 FROM publications later
    WHERE later.universe_id = publications.universe_id AND later.date = publications.date
    AND later.revision > publications.revision AND later.cause <> 'method'
) OR NOT EXISTS (
    SELECT 1 FROM days
    WHERE days.universe_id = publications.universe_id AND days.date = publications.date
    AND days.inputs = days.computed_inputs
)
"""


def upgrade() -> None:
    connection, old = op.get_bind(), sa.MetaData()
    old.reflect(connection, only=["universes", "stocks", "memberships", "confirmations", "returns"])
    universes = connection.execute(old.tables["universes"].select().order_by("id")).all()
    stocks = {each.id: _rows(old.tables["stocks"], each.id) for each in universes}
    op.drop_table("stocks")
    new = _create_tables()
    for universe in universes:
        price_set = _insert(new["price_sets"], source=universe.source, from_prices=universe.from_prices)
        values = {"price_set_id": price_set, "method": METHOD | universe.method}
        connection.execute(new["universes"].update().where(new["universes"].c.id == universe.id).values(values))
        _move_inputs(old.tables, new, universe, price_set, stocks[universe.id])
        marks = {
            "price_set_id": price_set,
            "last_change": sa.select(sa.func.max(new["changes"].c.id)).scalar_subquery(),
        }
        publications = new["publications"]
        connection.execute(publications.update().where(publications.c.universe_id == universe.id).values(marks))
    op.execute(_MARK_DISCARDED)
    for table in ("returns", "memberships", "confirmations"):
        op.drop_table(table)
    for column in ("source", "from_prices"):
        op.drop_column("universes", column)


def _move_inputs(old: Any, new: Any, universe: Any, price_set: int, stocks: list[Any]) -> None:
    stays: dict[tuple[str, Any], list[Any]] = {}
    for spell in _rows(old["memberships"], universe.id):
        stays.setdefault((spell.ticker, spell.start_date), []).append([spell.end_date and str(spell.end_date), None])
    own = [("member", ticker, start, sorted(ends, key=str)) for (ticker, start), ends in stays.items()]
    own += [("sector", stock.ticker, None, stock.sector) for stock in stocks if stock.sector]
    confirmed = [("confirmed", it.ticker, it.date, it.log_return) for it in _rows(old["confirmations"], universe.id)]
    days = [{"date": day.date, **_cells(day.log_returns)} for day in _rows(old["returns"], universe.id)]

    names = [column.name for column in new["stocks"].c if column.name != "price_set_id"]
    _insert_all(new["stocks"], [{name: getattr(it, name) for name in names} for it in stocks], price_set_id=price_set)
    if own or confirmed or days:
        reason = "Stored before changes were logged"
        change = _insert(new["changes"], at=datetime.now(UTC), source="upgrade", reason=reason, can_undo=False)
        _insert_all(new["log_returns"], days, price_set_id=price_set, change_id=change)
        for owner, facts in (({"universe_id": universe.id}, own), ({"price_set_id": price_set}, confirmed)):
            rows = [dict(zip(("kind", "ticker", "date", "new"), fact, strict=True)) for fact in facts]
            _insert_all(new["facts"], rows, change_id=change, **owner)


def _cells(stored: bytes) -> dict[str, Any]:
    moves = np.frombuffer(stored, "<f4")
    priced = ~np.isnan(moves)
    return {"added": int(priced.sum()), "positions": np.packbits(priced).tobytes(), "new": moves[priced].tobytes()}


def _rows(table: sa.Table, universe_id: int) -> list[Any]:
    return list(op.get_bind().execute(table.select().where(table.c.universe_id == universe_id)))


def _insert(table: sa.Table, **values: Any) -> int:
    return op.get_bind().execute(table.insert().values(values).returning(table.c.id)).scalar_one()


def _insert_all(table: sa.Table, rows: list[dict[str, Any]], **shared: Any) -> None:
    if rows:
        op.get_bind().execute(table.insert().values(shared), rows)


def _create_tables() -> Any:
    def price_set_id(primary_key: bool = True) -> sa.Column[int]:
        owner = sa.ForeignKey("price_sets.id", ondelete="CASCADE")
        return sa.Column("price_set_id", sa.Integer(), owner, primary_key=primary_key)

    op.create_table(
        "price_sets",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("from_prices", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "stocks",
        price_set_id(),
        sa.Column("position", sa.Integer(), primary_key=True),
        sa.Column("ticker", sa.Text(), nullable=False),
        sa.Column("known_from", sa.Date()),
        sa.Column("known_through", sa.Date()),
        sa.Column("answer", sa.Text()),
        sa.Column("doubt_from", sa.Date()),
        sa.Column("doubted_at", sa.DateTime(timezone=True)),
        sa.Column("held_since", sa.DateTime(timezone=True)),
        sa.UniqueConstraint("price_set_id", "ticker", name="stocks_by_ticker"),
    )
    op.create_table(
        "changes",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("can_undo", sa.Boolean(), nullable=False),
        sa.Column("undoes", _SERIAL),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "log_returns",
        price_set_id(),
        sa.Column("date", sa.Date(), primary_key=True),
        sa.Column("change_id", _SERIAL, sa.ForeignKey("changes.id"), primary_key=True),
        sa.Column("added", sa.Integer(), nullable=False),
        sa.Column("positions", sa.LargeBinary(), nullable=False),
        sa.Column("new", sa.LargeBinary(), nullable=False),
        sa.Column("old", sa.LargeBinary()),
        sa.Index("log_returns_by_change", "change_id"),
    )
    op.create_table(
        "facts",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("change_id", _SERIAL, sa.ForeignKey("changes.id"), nullable=False),
        price_set_id(primary_key=False),
        sa.Column("universe_id", sa.Integer(), sa.ForeignKey("universes.id", ondelete="CASCADE")),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("ticker", sa.Text(), nullable=False),
        sa.Column("date", sa.Date()),
        sa.Column("old", sa.JSON()),
        sa.Column("new", sa.JSON()),
        sa.Index("facts_by_change", "change_id"),
        sa.Index("facts_by_price_set", "price_set_id"),
        sa.Index("facts_by_universe", "universe_id", "kind"),
    )
    # On SQLite, Alembic adds a foreign key only by copying the table, and dropping this one would empty the others.
    op.execute("ALTER TABLE universes ADD COLUMN price_set_id INTEGER REFERENCES price_sets (id)")
    op.execute("ALTER TABLE universes ADD COLUMN parent_id INTEGER REFERENCES universes (id)")
    op.add_column("universes", sa.Column("sector", sa.Text()))
    op.create_index("universes_by_price_set", "universes", ["price_set_id", "id"])
    op.add_column("publications", sa.Column("price_set_id", sa.Integer()))
    op.add_column("publications", sa.Column("last_change", _SERIAL))
    op.add_column("publications", sa.Column("inputs_kept", sa.Boolean(), nullable=False, server_default=sa.true()))
    new = sa.MetaData()
    new.reflect(op.get_bind())
    return new.tables
