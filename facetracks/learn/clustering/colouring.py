"""Giving rows clusters so that cannot-linked rows differ: graph colouring, with a cost for each row and colour."""

import heapq

import numpy as np
from scipy import sparse

from facetracks.learn.loss import softmax_in_place

Graph = list[list[int]]  # Each row's cannot-linked rows.

BELIEF_STEPS = 20  # More carry evidence further along the links, and take longer.
REPAIR_STEPS = 50  # For each row in conflict: more find harder colourings, and take longer to give up.
RANDOM_MOVES = 0.05  # The share of repair moves made at random, to leave dead ends.


def beliefs(links: sparse.csr_array, costs: np.ndarray) -> np.ndarray:
    """Costs, in nats, raised by what each row's linked rows probably are (a damped mean field)."""
    links, costs = links.astype(np.float32), (costs - costs.min(axis=1, keepdims=True)).astype(np.float32)
    probabilities = softmax_in_place(-costs)[1]
    for strength in np.linspace(0.5, 0.95, BELIEF_STEPS, dtype=np.float32):
        log_p, update = softmax_in_place(links @ np.log(1 - strength * probabilities) - costs)
        probabilities += update
        probabilities /= 2
    return -log_p


def colour(graph: Graph, costs: np.ndarray, rng: np.random.Generator) -> list[int]:
    """Colours with few conflicts, if possible none. A row with one colour left goes first, then the surest."""
    preferences = costs.argsort(axis=1)
    doubt = (-np.ptp(np.take_along_axis(costs, preferences[:, :2], axis=1), axis=1)).tolist()
    colours = [-1] * len(graph)
    taken: list[set[int]] = [set() for _ in graph]
    heap = sorted((0, doubt[row], row) for row in range(len(graph)))
    while heap:
        row = heapq.heappop(heap)[2]
        if colours[row] >= 0:
            continue
        colours[row] = int(next((c for c in preferences[row] if c not in taken[row]), preferences[row, 0]))
        for other in graph[row]:
            if colours[other] < 0 and colours[row] not in taken[other]:
                taken[other].add(colours[row])
                if len(taken[other]) == costs.shape[1] - 1:
                    heapq.heappush(heap, (-1, doubt[other], other))
    return _repair(graph, colours, costs.shape[1], rng)


def _repair(graph: Graph, colours: list[int], n_colours: int, rng: np.random.Generator) -> list[int]:
    """Move rows in conflict to their least contested colour, and return the best colouring seen."""
    suspects = [row for row, others in enumerate(graph) if any(colours[other] == colours[row] for other in others)]
    change, undo = 0, []  # Conflicts gained since the best colouring, and the moves made since.
    for _ in range(REPAIR_STEPS * (len(suspects) + 200)):
        if not suspects:
            break
        pick = rng.integers(len(suspects))
        row = suspects[pick]
        clashes = np.bincount([colours[other] for other in graph[row]], minlength=n_colours)
        if not clashes[colours[row]]:
            suspects[pick] = suspects[-1]
            suspects.pop()
            continue
        new = int((rng.random(n_colours) + clashes * (rng.random() > RANDOM_MOVES)).argmin())
        if new != colours[row]:
            change += clashes[new] - clashes[colours[row]]
            undo.append((row, colours[row]))
            colours[row] = new
            suspects += [other for other in graph[row] if colours[other] == new]
            if change < 0:
                change, undo = 0, []
    for row, old in reversed(undo):
        colours[row] = old
    return colours


def improve(graph: Graph, colours: list[int], costs: np.ndarray) -> None:
    """Lower the cost in place with no new conflict, by swapping two colours along a connected (Kempe) chain."""
    current = costs[np.arange(len(costs)), colours]
    tried: set[tuple[int, int]] = set()
    for row in np.flatnonzero(costs.min(axis=1) < current).tolist():
        old = colours[row]
        cheaper = np.flatnonzero(costs[row] < costs[row, old])
        for new in cheaper[costs[row, cheaper].argsort()].tolist():
            if (row, new) in tried:
                continue
            chain = _chain(graph, colours, row, (old, new))
            before = [colours[member] for member in chain]
            after = [old + new - value for value in before]
            if costs[chain, after].sum() < costs[chain, before].sum():
                for member, value in zip(chain, after, strict=True):
                    colours[member] = value
                break
            tried.update(zip(chain, after, strict=True))


def _chain(graph: Graph, colours: list[int], start: int, pair: tuple[int, int]) -> list[int]:
    chain, seen = [start], {start}
    for row in chain:
        for other in graph[row]:
            if colours[other] in pair and colours[other] != colours[row] and other not in seen:
                seen.add(other)
                chain.append(other)
    return chain
