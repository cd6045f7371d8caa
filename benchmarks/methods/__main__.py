"""Regenerate docs/methods.md: `python -m benchmarks.methods [SECTION…]`, every section by default."""

import re

import click
from tqdm import tqdm

from benchmarks.methods import known, market, paper
from tests.reference.manual import DOCS, catalogue

SECTIONS = {
    section.__name__: section
    for section in (
        catalogue,
        known.sixty_points,
        known.shapes,
        market.headline,
        market.ranges,
        market.survivors,
        paper.digits,
        paper.rows,
        paper.two_days,
        paper.presets,
    )
}


@click.command(help=__doc__)
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    page = DOCS / "methods.md"
    for name in tqdm(sections or SECTIONS, disable=None):
        markdown = SECTIONS[name]()
        before, _, after = re.split(rf"(?s)(<!-- {name} -->.*<!-- /{name} -->)", page.read_text("utf-8"))
        page.write_text(f"{before}<!-- {name} -->\n{markdown}\n<!-- /{name} -->{after}", "utf-8")
        print(markdown, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
