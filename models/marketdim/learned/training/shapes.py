"""Manifolds without noise (rows, their own number of columns), made by random maps of random densities."""

import math
from collections.abc import Callable

import numpy as np

from marketdim.arrays import Floats
from marketdim.learned.training.densities import closed, filling
from marketdim.learned.training.draws import Draws, unit_sized

_MOST_COLUMNS = 240
_BENDS: dict[Callable[[Floats], Floats], float] = {
    np.sin: 5,
    np.tanh: 2,
    np.positive: 2,
    np.square: 1.5,
    np.abs: 0.4,
    lambda values: np.logaddexp(0, 2 * values): 0.7,
    lambda values: 1 / (1 + values * values): 1,
}


def manifold(draw: Draws, rows: int, dimension: int) -> Floats:
    if dimension > 120:
        return filling(draw, rows, dimension)
    simple = {filling: 2, _surface: 1.3, _union: 0.4, _cone: 0.5 * (dimension > 1)}
    family = draw.pick(simple | {_bent: 5, _polynomial: 1.1, _spun: 2, _twisted: 1.2, _bumps: 0.4, _product: 0.9})
    table = unit_sized(family(draw, rows, dimension))
    return _evened(draw, table) if rows >= 4 * table.shape[1] and draw.chance(0.15) else table


def _evened(draw: Draws, table: Floats) -> Floats:
    """With principal axes of nearly equal length, so that the spectrum says nothing."""
    variances, axes = np.linalg.eigh(table.T @ table / len(table))
    return unit_sized(table @ (axes / np.sqrt(variances + draw.scale(0.003, 0.3))))


def _sharpness(draw: Draws, rows: int, dimension: int) -> float:
    """Radians for each standard deviation. Many points in few dimensions can follow many turns."""
    return draw.scale(0.3, max(2.8, 0.15 * rows ** (0.7 / dimension), 8 / dimension))


def _surface(draw: Draws, rows: int, dimension: int) -> Floats:
    """One column more than dimensions: a closed surface, or a landscape."""
    if draw.chance(0.7):
        return closed(draw, rows, dimension)
    points = filling(draw, rows, dimension)
    return np.column_stack([points, _height(draw, points) * draw.scale(0.3, 3)])


def _height(draw: Draws, points: Floats) -> Floats:
    heights = _terms(draw, points, points.shape[1] + 1, draw.scale(0.4, 2), 1)
    return unit_sized(heights @ (draw.normal(size=(heights.shape[1], 1)) + draw.normal()))


def _terms(draw: Draws, points: Floats, count: int, sharpness: float, reach: int) -> Floats:
    """(rows, count) One bend of `count` random forms, each of `reach` coordinates, or of all if that is 0."""
    given = points.shape[1]
    if reach:
        forms = np.zeros((given, count))
        for _ in range(reach):
            signs = draw.choice([-1, 1], count) * draw.factors(count, draw.uniform(0, 0.3))
            forms[np.resize(draw.permutation(given), count), np.arange(count)] += signs / math.sqrt(reach)
    else:
        forms = draw.normal(size=(given, count)) / math.sqrt(given)
    bend = draw.pick(_BENDS)
    shifts = draw.uniform(-1, 1, count) * (np.pi if bend is np.sin else sharpness * draw.uniform(0.3, 2))
    terms = bend(points @ (sharpness * forms) + shifts)
    return terms / math.sqrt(np.vdot(terms, terms) / terms.size)


def _bent(draw: Draws, rows: int, dimension: int) -> Floats:
    """Groups of columns, each a bend of random forms or a product of two, with or without the flat coordinates."""
    points = (closed if draw.chance(0.12) else filling)(draw, rows, dimension)
    if draw.chance(0.15):
        points = unit_sized(np.column_stack([points, _height(draw, points) * draw.scale(0.5, 2)]))
    given, keeps_flat = points.shape[1], draw.chance(0.5)
    reach, groups = draw.pick({0: 4, 1: 4, 2: 1.5}), draw.count(1, 3)
    most = min(draw.pick({2 * given: 4, 8 * given: 4, 8 * given + 60: 1}), _MOST_COLUMNS) // groups + 1
    sharpness, columns = _sharpness(draw, rows, dimension), []
    for _ in range(groups):
        count = draw.count(given / 3 + 1 if keeps_flat else given + 1, max(most, given + 1))
        if draw.chance(0.3):
            count = given * math.ceil(count / given)
        terms = _terms(draw, points, count, sharpness, reach)
        if draw.chance(0.4):
            terms = terms * _terms(draw, points, count, draw.scale(0.3, 1.2), reach)
        columns.append(unit_sized(terms) * draw.scale(0.4, 1.5))
    bent = np.hstack([points * draw.scale(0.5, 4), *columns] if keeps_flat else columns)
    if draw.chance(0.12):
        bent = unit_sized(bent)
        return np.hstack([bent, _terms(draw, bent, draw.count(1, 60), draw.scale(0.3, 1.5), 0)])
    return bent


def _twisted(draw: Draws, rows: int, dimension: int) -> Floats:
    """Pairs of columns turn by an angle that grows along one direction, which coils, rolls and wrings a sheet."""
    points = (closed if draw.chance(0.15) else filling)(draw, rows, dimension)
    given = points.shape[1]
    spare = draw.count(1, dimension + 2) + 1
    table = np.hstack([points, np.zeros((rows, spare))])
    for turn in range(draw.count(1, spare)):
        along = draw.integers(given)
        angles = points[:, along] * _sharpness(draw, rows, dimension) * draw.uniform(1, 1.5)
        first, second = (along if draw.chance(0.5) else draw.integers(given + turn)), given + turn
        arm = table[:, first] * draw.scale(0.15, 1) + draw.uniform(0, 3)
        if first == along and draw.chance(0.5):
            table[:, -1] += points[:, along] * draw.scale(0.1, 1)
        table[:, first], table[:, second] = arm * np.cos(angles), arm * np.sin(angles)
    return table


def _polynomial(draw: Draws, rows: int, dimension: int) -> Floats:
    """Products of two or three random forms. Without shifts no direction of it is flat."""
    points = (closed if draw.chance(0.3) else filling)(draw, rows, dimension)
    given = points.shape[1]
    count = draw.count(given + 1, min(6 * given + 4, _MOST_COLUMNS))
    shift, share = draw.scale(0.1, 2) * draw.chance(0.4), draw.scale(min(2 / given, 1), 1)
    table = np.ones((rows, count))
    for _ in range(draw.pick({2: 4, 3: 1})):
        forms = draw.normal(size=(given, count)) * (draw.random((given, count)) < share)
        forms[np.resize(draw.permutation(given), count), np.arange(count)] += draw.choice([-2, 2], count)
        table *= points @ (forms / np.linalg.norm(forms, axis=0)) + shift * draw.normal(size=count)
    return table


def _spun(draw: Draws, rows: int, dimension: int) -> Floats:
    """One vector, turned in many planes at once by angles that are the coordinates. It curves alike everywhere."""
    points = filling(draw, rows, dimension)
    planes = draw.count(dimension / 2 + 1.5, min(3 * dimension + 2, _MOST_COLUMNS / 2))
    table = np.tile(draw.factors(2 * planes, draw.uniform(0, 0.5)), (rows, 1))
    if draw.chance(0.4):  # its length varies too
        table += draw.scale(0.2, 2) * points[:, np.resize(draw.permutation(dimension), 2 * planes)]
    layers = math.ceil(dimension / planes) + draw.pick({0: 2 * (planes >= dimension), 1: 2, 2: 1})
    sharpness = _sharpness(draw, rows, dimension) ** 0.7 * 1.3 / math.sqrt(layers)
    for used in np.resize(draw.permutation(dimension), (layers, planes)):
        angles = points[:, used] * (sharpness * draw.choice([-1, 1], planes) * draw.factors(planes, 0.15))
        turned = np.take(table, draw.permutation(2 * planes), axis=1).view(complex) * np.exp(1j * angles)
        table = np.hstack([turned.real, turned.imag])
    return table


def _cone(draw: Draws, rows: int, dimension: int) -> Floats:
    """A manifold of one dimension less, at varying strength."""
    base = unit_sized(draw.pick({_spun: 2, _bent: 2, _polynomial: 1})(draw, rows, dimension - 1))
    lifted = np.column_stack([base, np.full(rows, draw.scale(0.3, 2 * math.sqrt(base.shape[1])))])
    return lifted * draw.factors((rows, 1), draw.uniform(0.15, 0.7))


def _bumps(draw: Draws, rows: int, dimension: int) -> Floats:
    """Each column answers to nearness to a centre of its own, as a sensor or a pixel does."""
    points = filling(draw, rows, dimension)
    centres = draw.normal(size=(draw.count(2 * dimension + 2, _MOST_COLUMNS + 2), dimension))
    squared = np.square(points).sum(axis=1)[:, None] - 2 * points @ centres.T + np.square(centres).sum(axis=1)
    return (1 + squared / (dimension * draw.scale(0.3, 6))) ** -3


def _product(draw: Draws, rows: int, dimension: int) -> Floats:
    """Independent manifolds side by side, whose dimensions add up."""
    most = min(dimension, 12)
    parts = np.array_split(np.arange(dimension), most if draw.chance(0.3) else draw.count(min(2, dimension), most))
    family = draw.pick({closed: 2, _surface: 1, _twisted: 1, _bent: 2 * (dimension < 30)})
    return np.hstack([unit_sized(family(draw, rows, len(part))) * draw.scale(0.6, 1.6) for part in parts])


def _union(draw: Draws, rows: int, dimension: int) -> Floats:
    """Separate pieces of one dimension, each facing its own way."""
    parts = np.array_split(np.arange(rows), draw.count(2, min(6, rows // 10)))
    columns, apart = draw.count(dimension + 1, min(5 * dimension + 5, _MOST_COLUMNS)), draw.scale(0.1, 4)
    pieces = [draw.pick({filling: 2, _surface: 1})(draw, len(part), dimension) for part in parts]
    turned = [unit_sized(piece @ draw.normal(size=(piece.shape[1], columns))) for piece in pieces]
    return np.vstack([piece + apart * draw.normal(size=columns) for piece in turned])
