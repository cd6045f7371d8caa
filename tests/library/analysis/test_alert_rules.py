import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from marketdim.analysis.rules import OPERATORS, onsets, parse_rule
from marketdim.errors import MarketdimError

NUMERIC = ["bets", "change_5d", "fast_percentile"]
values = st.integers(-2, 2).map(lambda each: each / 2)
conditions = st.tuples(st.sampled_from(NUMERIC), st.sampled_from(list(OPERATORS)), values)
rows = st.fixed_dictionaries({name: st.none() | values for name in NUMERIC})


@given(st.lists(conditions, min_size=1, max_size=3), st.lists(rows, min_size=1, max_size=12))
def test_a_rule_becomes_true_where_pandas_says_so(conditions, rows):
    text = " and ".join(" ".join(map(str, each)) for each in conditions)
    rule, frame = parse_rule(text), pd.DataFrame(rows, dtype=float)
    expected = frame.eval(text, engine="python") & frame[[name for name, *_ in conditions]].notna().all(axis=1)
    for table in ({name: [row[name] for row in rows] for name in NUMERIC}, frame):  # nulls as None, and as NaN
        assert rule.holds(table) == expected.tolist()
        assert onsets(rule.holds(table)) == frame.index[expected & ~expected.shift(fill_value=False)].tolist()
    assert parse_rule(str(rule)) == rule


@pytest.mark.parametrize(
    "typed",
    [
        "change_5d<=-3 and regime!=calm",
        "  Change_5d <= -3.0\n AND regime != 'Calm' ",
        "change_5d≤−3\u00a0and regime ≠ “calm”",
        'change_5d <= -.3e1 and regime != "calm"',
    ],
)
def test_a_rule_is_read_as_people_type_it(typed):
    assert str(parse_rule(typed)) == "change_5d <= -3 and regime != calm"


@pytest.mark.parametrize(
    ("rule", "place", "told"),
    [
        ("", 1, "the end of the rule"),
        ("fast_percentil < 10", 1, "Did you mean fast_percentile?"),
        ("dimension < 10", 1, "Did you mean pca_variance?"),
        ("box_counting < 10", 1, "does not compute"),
        ("bets = 3", 6, "'='"),
        ("bets => 3", 6, "'=>'"),
        ("bets <", 7, "the end of the rule"),
        ("bets < 1,5", 8, "a number"),
        ("bets < nan", 8, "a number"),
        ("bets < 1e999", 8, "a number"),
        ("bets < volatility", 8, "a number"),
        ("volatility > 25%", 14, "25% is 0.25"),
        ("regime < calm", 8, "== or != after regime"),
        ("regime == panic", 11, "stressed, normal or calm"),
        ("bets < 2 or bets > 9", 10, "each alternative"),
        ("bets < 2 and", 13, "a column"),
        ("bets < 2 < 3", 10, "`and` or the end"),
        ("bets < 1+1", 8, "a number"),
        ("print('x') < 1", 1, "Choose from"),
    ],
)
def test_a_mistake_is_told_with_its_place(rule, place, told):
    with pytest.raises(MarketdimError, match=f"At character {place} of the rule") as caught:
        parse_rule(rule)
    sentence, shown, pointer = str(caught.value).split("\n")
    assert told in sentence
    assert (shown, pointer.index("^")) == (f"  {rule}", place + 1)


@given(st.text() | st.lists(st.sampled_from(["bets", "regime", "<", "==", "and", "1", "calm", " ", "\0"])).map("".join))
def test_any_text_is_a_rule_or_gets_a_printable_message(text):
    try:
        assert parse_rule(text).conditions
    except MarketdimError as error:
        assert str(error).replace("\n", "").isprintable()
