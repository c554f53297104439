"""The best one-to-one pairing of gold and predicted entities, for CEAF."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush


def best_assignment(similarity: Mapping[tuple[int, int], float]) -> float:
    """The greatest sum of similarities over pairs (row, column) that share no row or column.

    This is the Hungarian method by shortest augmenting paths. It walks only the pairs given, so
    a search never leaves its connected component. Rows and columns count from 0; the column
    -1 - row stands for leaving that row alone.
    """
    costs: dict[int, dict[int, float]] = {}
    for (row, column), value in similarity.items():
        costs.setdefault(row, {-1 - row: 0.0})[column] = -value
    price: dict[int, float] = defaultdict(float)
    row_of: dict[int, int] = {}
    column_of: dict[int, int] = {}
    for new_row in costs:
        reached: dict[int, tuple[float, int]] = {}
        # Among equal distances a free column comes first, which ends the search at once.
        queue = sorted(
            (cost - price[c], c in row_of, c, new_row) for c, cost in costs[new_row].items()
        )
        while True:
            distance, taken, column, row = heappop(queue)
            if column in reached:
                continue
            reached[column] = distance, row
            if not taken:
                break
            row = row_of[column]
            base = distance - costs[row][column] + price[column]
            for c, cost in costs[row].items():
                if c not in reached:
                    heappush(queue, (base + cost - price[c], c in row_of, c, row))
        for c, (own_distance, _) in reached.items():
            price[c] += own_distance - distance
        while True:
            row = reached[column][1]
            row_of[column] = row
            column, column_of[row] = column_of.get(row, column), column
            if row == new_row:
                break
    return sum(-costs[row][column] for row, column in column_of.items())
