"""A user's own list of members."""

from datetime import date

from app.storage.changes import Change
from app.storage.members import followers_of, load_plain_lists, load_spells, replace_spells, set_facts, set_sectors
from app.storage.universes import Universe
from marketdim.data.holdings import has_weights
from marketdim.data.membership import EVERY_STOCK, Members, Spell, is_plain_list, replaced_from
from marketdim.data.screen import for_holdings


def apply_members(change: Change, universe: Universe, members: Members, since: date | None) -> str | None:
    """Returns what the user should be told, if the members changed."""
    if not store_members(change, universe, members, since):
        return None
    scope = f"from {since} on; --from sets another date" if since else "to its whole history"
    return f"The new members of {universe.name} apply {scope}."


def store_members(change: Change, universe: Universe, members: Members, since: date | None = None) -> bool:
    """Dates before `since` keep the members that they have. Returns whether any changed."""
    stored = load_spells(change.connection, universe) or [Spell(EVERY_STOCK)]
    if has_weights(members.spells):
        for each in followers_of(change.connection, universe):
            for_holdings(each.method)
    spells = replaced_from(stored, members.spells, since) if since else members.spells
    replace_spells(change, universe, spells)
    set_sectors(change, universe, members.sectors)
    if has_changed := set(spells) != set(stored):
        lists = {day: None for day in load_plain_lists(change.connection, universe) if day >= (since or day)}
        is_list = since and is_plain_list(members.spells) and not has_weights(members.spells)
        marks = {(EVERY_STOCK, day): it for day, it in (lists | ({since: True} if is_list else {})).items()}
        set_facts(change, "list", universe, marks)
    return has_changed


def first_date_of(members: Members) -> date | None:
    """None if some member has no start."""
    starts = [spell.start for spell in members.spells]
    return None if None in starts else min(filter(None, starts))
