"""The summary of an evaluation, as tables for a terminal."""

from collections.abc import Iterator
from typing import Any

_TITLES = {
    "conll": "CoNLL", "muc": "MUC", "b3": "B-cubed", "ceafe": "CEAF-e", "ceafm": "CEAF-m",
    "lea": "LEA", "blanc": "BLANC", "mentions": "Mentions",
    "gap": "GAP", "gap_feminine": "  feminine", "gap_masculine": "  masculine",
}  # fmt: skip


def report_lines(summary: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{sum(summary['documents'].values()):,} documents; mentions {summary['mentions']}; "
        f"{summary['match']} match; singletons {'kept' if summary['singletons'] else 'dropped'}"
    )
    if "labels" in summary:
        yield f"Labels: {'; '.join(summary['labels'])}"
    if "entities" in summary["documents"]:
        yield "Where only some types are annotated, chains with no annotated mention are left out."
    has_gain = any("gain" in score for score in summary["scores"].values())
    yield (
        f"\n{'':12}Precision  Recall      F1   95% interval" + has_gain * "    Gain   95% interval"
    )
    for name, score in summary["scores"].items():
        row = f"{_TITLES[name]:12}{_figures(score)}"
        if has_gain:
            row += f"{100 * score['gain']:+8.1f}{_range(score['gain_interval'])}"
        yield row
    if "gap_bias" in summary:
        yield f"Feminine F1 / masculine F1: {summary['gap_bias']:.2f}"
    for script, systems in summary.get("common_nps", {}).items():
        if script == "all" or len(summary["common_nps"]) > 2:
            yield f"\nCommon NPs, by last character: {script} texts"
            yield from (f"{n.replace('_', ' '):12}{_figures(s)}" for n, s in systems.items())
    if errors := summary.get("errors"):
        yield f"\n{'Anaphors':16}" + "".join(f"{kind:>9}" for kind in errors)
        for outcome in errors["name"]:
            cells = "".join(f"{counts[outcome]:9,}" for counts in errors.values())
            yield f"{outcome.replace('_', ' '):16}{cells}"


def _figures(score: dict[str, Any]) -> str:
    precision, recall, f1 = (100 * score[key] for key in ("precision", "recall", "f1"))
    return f"{precision:9.1f}{recall:8.1f}{f1:8.1f}{_range(score['interval'])}"


def _range(interval: tuple[float, float] | None) -> str:
    return (f"{100 * interval[0]:.1f} to {100 * interval[1]:.1f}" if interval else "-").rjust(15)
