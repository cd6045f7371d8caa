"""The headline outlook's record on the clean panel, walk-forward over 2011 to 2018."""

from threadpoolctl import threadpool_limits

from tests.reference.real_data import data_file, real_windows
from tests.reference.track_record import track_record


def main() -> None:
    records = track_record(real_windows(data_file("sp500_clean.parquet"), data_file("members.csv")))
    print("Targets at 10 days: a ratio of at most 0.78, and 75% to 85% held.\n")
    print("| Days ahead | RMSE | No change | Ratio | Held | Mean width | Held under stress | If not widened |")
    print("|---|---|---|---|---|---|---|---|")
    for horizon, (error, no_change, held, width, stressed, unwidened) in records.items():
        errors = f"{error:.2f} | {no_change:.2f} | {error / no_change:.3f}"
        print(f"| {horizon} | {errors} | {held:.1%} | {width:.1f} | {stressed:.1%} | {unwidened:.1%} |")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
