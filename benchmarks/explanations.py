"""What the explanations say on the days on which the index's headline changed: `python -m benchmarks.explanations`."""

from collections import Counter

from marketdim.analysis.explanation import explain_window
from marketdim.evaluate import evaluate
from marketdim.method import Method
from marketdim.registry import HEADLINE, estimators_for
from tests.reference.real_data import data_file, real_windows

SMALL = 0.25  # of the unrounded count


def main() -> None:
    windows = real_windows(data_file("sp500_clean.parquet"), data_file("members.csv"))
    method, estimators = Method.of(kind="market"), estimators_for((HEADLINE,))
    chunks = (windows.select(slice(start, start + 128)) for start in range(0, len(windows), 128))
    counts = [each.values[HEADLINE] for chunk in chunks for each in evaluate(chunk, method, estimators)]
    changed = [index for index in range(1, len(counts)) if counts[index] != counts[index - 1]]
    tally = Counter({"names no cause": 0})
    for index in changed:
        explanation = explain_window(windows, index, method, {})
        tally["names no cause"] += "because" not in explanation.summary
        if change := explanation.change:
            tally[f"driver: {change.driver}"] += 1
            tally["one stock caused it"] += change.caused_by is not None
            tally[f"the unrounded count moved under {SMALL}"] += abs(change.total) < SMALL
    print(f"The headline changed on {len(changed)} of {len(counts)} dates.")
    for name, count in sorted(tally.items()):
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
