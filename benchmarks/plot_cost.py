"""Plot accuracy against cost, from the first table of docs/accuracy.md."""

import argparse
import re
from pathlib import Path

import matplotlib.pyplot as plt


def first_number(cell: str) -> float | None:
    found = re.search(r"\d+(\.\d+)?", cell)
    return float(found[0]) if found else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("plot", type=Path)
    args = parser.parse_args()
    table = re.search(r"(^\|.*\n)+", args.page.read_text("utf8"), re.MULTILINE)[0]
    figure, axes = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for line in table.splitlines()[2:]:
        name, score, cost, *_ = (cell.strip() for cell in line.strip("|").split("|"))
        place = first_number(cost), first_number(score)
        if None not in place:
            is_ours = name.startswith("`")
            axes.plot(*place, "o" if is_ours else "s", color="#1f6fb2" if is_ours else "#777777")
            axes.annotate(name.strip("`"), place, xytext=(6, -3), textcoords="offset points")
    axes.set(xscale="log", xlim=(0.01, 20), ylabel="CoNLL F1 on OntoGUM")
    axes.set_xlabel("CPU time, as a multiple of en_core_web_sm's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.plot, dpi=110)


if __name__ == "__main__":
    main()
