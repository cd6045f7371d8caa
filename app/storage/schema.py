"""The tables. The inputs (`changes`, `log_returns`, `facts`), `publications` and `forecasts` are only added to."""

from datetime import UTC, datetime

import sqlalchemy as sa


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC, which SQLite would hand back without its zone."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()

_Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _universe_id(primary_key: bool = True) -> sa.Column[int]:
    owner = sa.ForeignKey("universes.id", ondelete="CASCADE")
    return sa.Column("universe_id", sa.Integer, owner, primary_key=primary_key, nullable=False)


def _price_set_id(primary_key: bool = True) -> sa.Column[int]:
    return sa.Column("price_set_id", sa.ForeignKey("price_sets.id", ondelete="CASCADE"), primary_key=primary_key)


price_sets = sa.Table(
    "price_sets",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("from_prices", sa.Boolean, nullable=False),
    sqlite_autoincrement=True,
)

universes = sa.Table(
    "universes",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("method", sa.JSON, nullable=False),
    sa.Column("follow", sa.JSON(none_as_null=True)),
    sa.Column("first_day", sa.Date),
    sa.Column("last_day", sa.Date),
    sa.Column("review_from", sa.Date),
    sa.Column("members_checked_at", Moment),
    sa.Column("alerted_through", sa.Date),
    sa.Column("alerted_regime", sa.Text),
    sa.Column("alerted_change", _Serial),
    sa.Column("members_file", sa.JSON(none_as_null=True)),
    sa.Column("price_set_id", sa.ForeignKey("price_sets.id")),
    sa.Column("parent_id", sa.ForeignKey("universes.id")),
    sa.Column("sector", sa.Text),
    sa.Index("universes_by_price_set", "price_set_id", "id"),
    sqlite_autoincrement=True,  # a removed universe's id must not come back, for the sake of caches
)

stocks = sa.Table(
    "stocks",
    metadata,
    _price_set_id(),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("ticker", sa.Text, nullable=False),
    sa.Column("known_from", sa.Date),
    sa.Column("known_through", sa.Date),
    sa.Column("answer", sa.Text),
    sa.Column("doubt_from", sa.Date),
    sa.Column("doubted_at", Moment),
    sa.Column("held_since", Moment),
    sa.UniqueConstraint("price_set_id", "ticker", name="stocks_by_ticker"),
)

changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("at", Moment, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("can_undo", sa.Boolean, nullable=False),
    sa.Column("undoes", _Serial),
    sqlite_autoincrement=True,
)

# The cells of one day that one change set. Numbers are little-endian float32, in the order of `positions`.
log_returns = sa.Table(
    "log_returns",
    metadata,
    _price_set_id(),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("change_id", sa.ForeignKey("changes.id"), primary_key=True),
    sa.Column("added", sa.Integer, nullable=False),  # how many more prices the day has than before
    sa.Column("positions", sa.LargeBinary, nullable=False),  # one bit for each stocks.position
    sa.Column("new", sa.LargeBinary, nullable=False),
    sa.Column("old", sa.LargeBinary),  # null where none of the cells had a price
    sa.Index("log_returns_by_change", "change_id"),
)

# Every other input. A row replaces the earlier one of the same owner, kind, ticker and date.
facts = sa.Table(
    "facts",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    sa.Column("change_id", sa.ForeignKey("changes.id"), nullable=False),
    _price_set_id(primary_key=False),
    sa.Column("universe_id", sa.ForeignKey("universes.id", ondelete="CASCADE")),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("ticker", sa.Text, nullable=False),
    sa.Column("date", sa.Date),
    sa.Column("old", sa.JSON(none_as_null=True)),
    sa.Column("new", sa.JSON(none_as_null=True)),
    sa.Index("facts_by_change", "change_id"),
    sa.Index("facts_by_price_set", "price_set_id"),
    sa.Index("facts_by_universe", "universe_id", "kind"),
)

days = sa.Table(
    "days",
    metadata,
    _universe_id(),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("state_since", Moment, nullable=False),
    sa.Column("inputs", sa.Text),
    sa.Column("computed_inputs", sa.Text),
    sa.Column("computed_versions", sa.Text, nullable=False, server_default=""),
)

# Each change of the oldest date that still waits for its first value, which decides where context is shown.
settlements = sa.Table(
    "settlements",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _universe_id(primary_key=False),
    sa.Column("since", Moment, nullable=False),
    sa.Column("unsettled_from", sa.Date),
    sa.Index("settlements_in_order", "universe_id", "id"),
)

publications = sa.Table(
    "publications",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _universe_id(primary_key=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("computed_at", Moment, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("members", sa.Integer, nullable=False),
    sa.Column("used", sa.Integer, nullable=False),
    sa.Column("dimension", sa.Integer),
    sa.Column("estimates", sa.JSON, nullable=False),
    # The long columns come last, where SQLite can skip them.
    sa.Column("features", sa.JSON, nullable=False),
    sa.Column("device", sa.Text, nullable=False),
    sa.Column("versions", sa.JSON, nullable=False),
    sa.Column("method", sa.JSON, nullable=False),
    sa.Column("excluded", sa.JSON, nullable=False),
    sa.Column("spectra", sa.JSON, nullable=False),
    sa.Column("stocks", sa.JSON, nullable=False),
    sa.Column("doubts", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("price_set_id", sa.Integer),
    sa.Column("last_change", _Serial),
    sa.Column("inputs_kept", sa.Boolean, nullable=False, server_default=sa.true()),
    sa.Index("publications_by_date", "universe_id", "date"),
    sa.Index("publications_in_order", "universe_id", "id"),
    sqlite_autoincrement=True,
)

failures = sa.Table(
    "failures",
    metadata,
    _universe_id(),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("estimator", sa.Text, primary_key=True),
    sa.Column("error", sa.Text, nullable=False),
    sa.Column("failed_at", Moment, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _universe_id(primary_key=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("finished_at", Moment),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("activity", sa.Text),
    sa.Column("done", sa.Integer, nullable=False, server_default="0"),
    sa.Column("total", sa.Integer, nullable=False, server_default="0"),
    sa.Column("published", sa.Integer, nullable=False, server_default="0"),
    sa.Column("revised", sa.Integer, nullable=False, server_default="0"),
    sa.Column("message", sa.Text),
    sa.Index("runs_in_order", "universe_id", "id"),
)

derived = sa.Table(
    "derived",
    metadata,
    sa.Column("id", _Serial, primary_key=True),
    _universe_id(primary_key=False),
    sa.Column("topic", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False),
    sa.Column("computed_at", Moment, nullable=False),
    sa.Column("inputs", sa.Text, nullable=False),
    sa.Column("value", sa.JSON(none_as_null=True)),
    sa.Index("derived_by_date", "universe_id", "topic", "date"),
    sa.Index("derived_in_order", "universe_id", "id"),
    sqlite_autoincrement=True,
)

forecasts = sa.Table(
    "forecasts",
    metadata,
    _universe_id(),
    sa.Column("origin", sa.Date, primary_key=True),
    sa.Column("made_at", Moment, nullable=False),
    sa.Column("outlooks", sa.JSON, nullable=False),
)

alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    _universe_id(primary_key=False),
    sa.Column("raised_at", Moment, nullable=False),
    sa.Column("payload", sa.JSON, nullable=False),
)

# One for each receiver that was set when the alert was raised.
deliveries = sa.Table(
    "deliveries",
    metadata,
    sa.Column("alert_id", sa.ForeignKey("alerts.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("receiver", sa.Text, primary_key=True),  # a digest of its address, which is a secret
    sa.Column("service", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("attempts", sa.Integer, nullable=False, server_default="0"),
    sa.Column("claimed_until", Moment),
    sa.Column("delivered_at", Moment),
    sa.Column("failure", sa.Text),  # why the last attempt failed
    sa.Index("deliveries_by_state", "state"),
)

rules = sa.Table(
    "rules",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    _universe_id(primary_key=False),
    sa.Column("rule", sa.Text, nullable=False),
    sa.Column("holds", sa.Boolean, nullable=False),
    sa.Column("added_at", Moment, nullable=False),
    sqlite_autoincrement=True,  # its alerts' ids derive from it
)
