"""A user's own list of members."""

from datetime import date

from app.storage.changes import Change
from app.storage.members import load_spells, replace_spells, set_sectors
from app.storage.universes import Universe
from marketdim.data.membership import EVERY_STOCK, Members, Spell, replaced_from


def apply_members(change: Change, universe: Universe, members: Members, since: date | None) -> str | None:
    """Returns what the user should be told, if the members changed."""
    if not store_members(change, universe, members, since):
        return None
    scope = f"from {since} on; --from sets another date" if since else "to its whole history"
    return f"The new members of {universe.name} apply {scope}."


def store_members(change: Change, universe: Universe, members: Members, since: date | None = None) -> bool:
    """Dates before `since` keep the members that they have. Returns whether any changed."""
    stored = load_spells(change.connection, universe) or [Spell(EVERY_STOCK)]
    spells = replaced_from(stored, members.spells, since) if since else members.spells
    replace_spells(change, universe, spells)
    set_sectors(change, universe, members.sectors)
    return set(spells) != set(stored)
