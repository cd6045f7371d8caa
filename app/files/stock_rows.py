"""Which rows of a sheet of holdings are stocks. CASH, USD and TOTAL are also tickers, so the whole row decides."""

import re
from collections.abc import Sequence

from app.files.cells import kind_of, plain_name
from app.files.headings import Row
from app.files.size_headings import size_columns, states_size
from app.files.tickers import SYMBOL

_CLASSES = re.compile(r"(asset|security|sec|instrument|investment|holding|product)?(class|category|type)(ofshares)?")
_SECTORS = re.compile(r"(gics)?sector(name)?")
_DESCRIPTIONS = re.compile(r"(security|investment|holding|company|instrument|issuer)?(name|description)|company")

_CURRENCIES = "usd|eur|gbp|jpy|chf|cad"
_BOOKKEEPING_WORD = re.compile(
    rf"{_CURRENCIES}|aud|nzd|hkd|sgd|sek|nok|dkk|cash|(sub)?totals?|dollars?|euros?|sterling|yen|francs?|pounds?|money"
    r"|pending|balances?|sweep|currency|assets|liabilities|receivables?|payables?|accru\w+|collateral|margin"
)
_FILLER_WORD = re.compile(
    r"and|or|of|in|us|u|s|grand|accounts?|portfolio|positions?|holdings?|investments?|equivalents?|market|futures"
    r"|activity|other|net|core|held|funds?|value|equity|equities|stocks?|base|interest|dividends?|british|japanese"
    r"|swiss|canadian|australian|united|states|settled|unsettled|available|reserves?|offset"
)
_LIKELY_NO_TICKER = re.compile(rf"(?i)\W*({_CURRENCIES}|cash|(sub)?totals?)\W*")
_PLACEHOLDER = re.compile(r"(?i)[-–—]*|n/a|#.*|```.*|sep=.?")
_OTHER_CLASS = re.compile(
    r"(?i)\b(cash|money market|futures?|forwards?|fx|forex|currenc(y|ies)|options?|swaps?|derivatives?|repo)\b"
)
_DEBT_CLASS = re.compile(r"(?i)\b(fixed income|bonds?|bills?|notes?|treasur\w+|debt)\b")
_ACCOUNT_TYPE = re.compile(r"(?i)cash|margin|short|long")
_ISSUER = re.compile(r"(?i)\b(inc|corp|corporation|co|ltd|limited|plc|group|sa|se|ag|nv|et[fnp]s?)\b")
_MONEY_FUND = re.compile(r"(?i)\b(money (market|mkt|fund)|ca?sh (collateral|reserves|sweep|fu?nd|management))\b")
_DATED = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* ?\d\d|\d\d?/\d\d?/\d\d"
_CONTRACT = re.compile(rf"(?i)\b(futures?|fut|e-?mini|forward|fwd)\b|{_DATED}")
_DEBT = re.compile(rf"(?i)\d%|\btreasury (bill|note|bond)\b|{_DATED}")
# An option, a future as brokers write it, a money-market fund or a core position, and a currency.
_OTHER_SYMBOL = re.compile(
    r"-?[A-Z.]+\d? *\d{6}[CP][\d.]+|\S+ \S*\d\d\S* .*\b[CP]|/\w+|[A-Z]{3}XX|\w+\*\*|(?i:\w{3} curncy)"
)
_QUARTERLY_FUTURE = re.compile(r"[A-Z]{2}[HMUZ]\d")
_NOT_PAR = re.compile(r"[2-9]|10|1.*1")  # a price other than 1
_CUSIP = re.compile(r"\d{3}[0-9A-Z]{5}\d")
_QUOTED_BY_YAHOO = re.compile(r".+(=[XF]|-USD)")


def states_sizes(names: Row) -> bool:
    return any(states_size(name) or name.lower() in ("amount", "size", "%", "pct", "percent") for name in names)


def is_bookkeeping(text: str) -> bool:
    """`Account Total`, `Cash & Money Market` or `US DOLLAR`, but not `Total Energies` or `Dollar General`."""
    words = [word for word in re.findall(r"[^\W_]+", text.lower()) if not _FILLER_WORD.fullmatch(word)]
    return bool(words) and all(map(_BOOKKEEPING_WORD.fullmatch, words))


def are_stocks(names: Row, rows: Sequence[Row], ticker_column: int, is_only_table: bool) -> list[bool]:
    """Funds count as stocks. Cash, money-market funds, bonds, derivatives, totals and small print do not."""
    has_sizes = states_sizes(names)
    classes = [column for column in _columns(names, _CLASSES) if _tells_classes(rows, column, is_only_table)]
    sectors = _columns(names, _SECTORS)
    descriptions = [column for column in _columns(names, _DESCRIPTIONS) if column != ticker_column]
    price = next(iter(size_columns(names, "price")), None)
    cells = [row[ticker_column] for row in rows if row[ticker_column] and sum(map(bool, row)) > 1]
    symbols = sum(bool(SYMBOL.fullmatch(cell)) for cell in cells)

    def is_stock(row: Row) -> bool:
        symbol = row[ticker_column]
        if _PLACEHOLDER.fullmatch(symbol) or (len(symbol.split()) > 3 and sum(map(bool, row)) == 1):
            return False
        kind, sector, name = (_text(row, columns) for columns in (classes, sectors, descriptions))
        if _QUOTED_BY_YAHOO.fullmatch(symbol) or re.search(r"\bETFs?\b", f"{kind} {name}"):
            return True
        if _OTHER_CLASS.search(kind) or (sector.lower().startswith("cash") and _OTHER_CLASS.match(sector)):
            return False
        if _DEBT_CLASS.search(kind) and (_DEBT.search(name) or not SYMBOL.fullmatch(symbol)):
            return False
        if is_bookkeeping(symbol) and not (symbol.isalpha() and len(symbol) < 7 and "subt" not in symbol.lower()):
            return False
        if not (has_sizes or name):
            return _is_listed_stock(row, symbol, rows, ticker_column)
        if _OTHER_SYMBOL.fullmatch(symbol) or (symbols and _CUSIP.fullmatch(symbol)):
            return False
        if _QUARTERLY_FUTURE.fullmatch(symbol) and not (kind or sector or name):
            return False
        if symbols * 3 > len(cells) and _is_unlike_symbols(symbol, row):
            return False
        is_named = name.upper() not in ("", symbol.upper())
        if not _ISSUER.search(name):
            is_money = _MONEY_FUND.search(name) or (is_named and is_bookkeeping(name) and "market" not in name.lower())
            if is_money or (_CONTRACT.search(name) and re.search(r"[A-Z]\d", symbol)):
                return False
        if _LIKELY_NO_TICKER.fullmatch(symbol):
            is_priced = price is not None and symbol in ("CASH", "USD", "TOTAL") and bool(_NOT_PAR.search(row[price]))
            return bool(kind or sector or is_named or is_priced)
        return True

    return list(map(is_stock, rows))


def lack_tickers(names: Row, rows: Sequence[Row], ticker_column: int) -> list[bool]:
    """The rows that may be stocks though they have no ticker. Subtotals are among them."""
    filled = [[*row[:ticker_column], "X", *row[ticker_column + 1 :]] for row in rows]
    stocks, with_ticker = (are_stocks(names, each, ticker_column, False) for each in (rows, filled))
    descriptions = _columns(names, _DESCRIPTIONS)

    def may_be_company(row: Row) -> bool:
        if not _PLACEHOLDER.fullmatch(cell := row[ticker_column]):
            is_other = (
                re.search(r"(?i)\d|total|curncy|\*", cell) or _OTHER_SYMBOL.fullmatch(cell) or is_bookkeeping(cell)
            )
            return not (is_other or _OTHER_CLASS.search(cell) or _DEBT_CLASS.search(cell))
        name = _text(row, descriptions)
        return all(kind_of(each) != "text" for each in row) or bool(_ISSUER.search(name) and not _DEBT.search(name))

    return [not stocks[index] and with_ticker[index] and may_be_company(row) for index, row in enumerate(rows)]


def _columns(names: Row, pattern: re.Pattern[str]) -> list[int]:
    return [column for column, name in enumerate(names) if pattern.fullmatch(plain_name(name))]


def _text(row: Row, columns: list[int]) -> str:
    return " ".join(row[column] for column in columns if kind_of(row[column]) == "text")


def _tells_classes(rows: Sequence[Row], column: int, is_only_table: bool) -> bool:
    """Not where it says how positions are paid for, or where the user's whole universe is of futures or currencies."""
    kinds = [kind for kind in {row[column] for row in rows} if kind_of(kind) == "text"]
    return not all(_ACCOUNT_TYPE.fullmatch(kind) or (is_only_table and _OTHER_CLASS.search(kind)) for kind in kinds)


def _is_listed_stock(row: Row, symbol: str, rows: Sequence[Row], column: int) -> bool:
    """In a bare list, a total comes last, and it or cash may be written unlike the symbols."""
    if symbol.lower().rstrip("s:") == "total":
        return symbol == "TOTAL" and (row is not rows[-1] or sum(kind_of(cell) != "missing" for cell in row) > 1)
    return symbol != "Cash" or not rows[0][column].isupper()


def _is_unlike_symbols(cell: str, row: Row) -> bool:
    """A phrase, or a heading above a group of rows."""
    words = cell.split()
    is_phrase = len(words) > 1 and len(words[1]) > 2 and not words[0].isdecimal()
    return not words[0].isupper() and (is_phrase or sum(map(bool, row)) == 1)
