"""A user's own list of members."""

from datetime import date

import sqlalchemy as sa

from app.storage.stocks import set_sectors
from app.storage.universes import Universe, load_spells, replace_spells
from marketdim.data.membership import EVERY_STOCK, Members, Spell, replaced_from


def apply_members(connection: sa.Connection, universe: Universe, members: Members, since: date | None) -> str | None:
    """Returns what the user should be told, if the members changed."""
    if not store_members(connection, universe, members, since):
        return None
    scope = f"from {since} on; --from sets another date" if since else "to its whole history"
    return f"The new members of {universe.name} apply {scope}."


def store_members(connection: sa.Connection, universe: Universe, members: Members, since: date | None = None) -> bool:
    """Dates before `since` keep the members that they have. Returns whether any changed."""
    stored = load_spells(connection, universe) or [Spell(EVERY_STOCK)]
    spells = replaced_from(stored, members.spells, since) if since else members.spells
    replace_spells(connection, universe, spells)
    set_sectors(connection, universe, members.sectors)
    return set(spells) != set(stored)
