"""Where prices and members come from. Each source keeps its policy behind `Source`."""

from app.sources.files import OwnFiles
from app.sources.protocol import Source
from app.sources.simulation import Simulation
from app.sources.yahoo import Yahoo
from app.storage.universes import SourceName, Universe

SOURCES: dict[SourceName, Source] = {"yahoo": Yahoo(), "files": OwnFiles(), "simulated": Simulation()}


def source_of(universe: Universe) -> Source:
    return SOURCES[universe.source]
