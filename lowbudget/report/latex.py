"""A table as LaTeX that fits a page. Long cells wrap, and what is too wide or too long goes on in blocks."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lowbudget.report.summaries import NOTHING, Summary

# In TeX's points:
_INCH = 72.27
_SIZE, _LEADING = 8, 9.5
_PADDING = 3  # on each side of a cell
_MAX_TEXT = 145  # of a column beside numbers, so that one long name does not crowd them out
_MAX_LINES = 50  # with a caption, they fit the 550 points of LaTeX's plain article
_LINES_AROUND = 2  # a block's rules, and the space after it
# In ems, a little more than those of Computer Modern at this size, and so of Times too.
_WIDTHS = {
    **dict.fromkeys(" .,:;!'|ijl[]", 0.36),
    **dict.fromkeys("()-frst", 0.44),
    **dict.fromkeys("0123456789aceogz*/†‡" + NOTHING, 0.54),
    **dict.fromkeys("bdhknpquvxy_", 0.6),
    **dict.fromkeys("MW", 1.1),
}
_OTHER_WIDTH = 0.9
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "*": "{*}",
        "·": r"\textperiodcentered{}",
        "†": r"\textsuperscript{\dag}",
        "‡": r"\textsuperscript{\ddag}",
        "\n": " ",
        "\N{ZERO WIDTH SPACE}": r"\allowbreak{}",
    }
)


class _Block(NamedTuple):
    text: str
    lines: int
    width: float


def latex(summary: Summary, title: str, inches: float) -> list[str]:
    """A `tabular` for each page that the table takes, for `\\input`. They need only the booktabs package."""
    room = inches * _INCH
    budget = _MAX_LINES - _lines(summary.note, room / 2) - 1
    pages: list[list[_Block]] = []
    for block in _blocks(summary, room, budget):
        if not pages or sum(each.lines for each in pages[-1]) + block.lines > budget:
            pages.append([])
        pages[-1].append(block)
    parts = [f"Part {number} of {len(pages)}" * (len(pages) > 1) for number in range(1, len(pages) + 1)]
    return [
        _page(blocks, title, ". ".join(filter(None, [part, summary.note])), room)
        for blocks, part in zip(pages, parts, strict=True)
    ]


def _page(blocks: list[_Block], title: str, note: str, room: float) -> str:
    width = max(room / 2, *(block.width for block in blocks))
    rows = [block.text for block in blocks] + [_wrapped(note, width)] * bool(note)
    return (
        f"% {' '.join(title.split())}\n"
        rf"{{\fontsize{{{_SIZE}}}{{{_LEADING}}}\selectfont\setlength{{\tabcolsep}}{{{_PADDING}pt}}%"
        "\n\\begin{tabular}{@{}l@{}}\n" + " \\\\ \\addlinespace\n".join(rows) + "\n\\end{tabular}}%\n"
    )


def _blocks(summary: Summary, room: float, max_lines: int) -> Iterator[_Block]:
    """The columns of text are repeated in each."""
    widths, names = _column_widths(summary, room), summary.text_columns
    for columns in _runs_of(widths[names:], room - sum(widths[:names])):
        kept = [*range(names), *(names + column for column in columns)]
        own = [widths[column] - 2 * _PADDING for column in kept]
        head, *rows = ([row[column] for column in kept] for row in (summary.headers, *summary.rows))
        head_lines, *lines = (max(map(_lines, row, own)) for row in (head, *rows))
        for chosen in _runs_of(lines, max_lines - head_lines - _LINES_AROUND):
            text = [
                rf"\begin{{tabular}}{{{'l' * names}{'r' * len(columns)}}}",
                r"\toprule",
                _row(head, own),
                r"\midrule",
                *(_row(rows[row], own) for row in chosen),
                r"\bottomrule",
                r"\end{tabular}",
            ]
            height = head_lines + sum(lines[row] for row in chosen) + _LINES_AROUND
            yield _Block("\n".join(text), height, sum(widths[column] for column in kept))


def _column_widths(summary: Summary, room: float) -> list[float]:
    """With their padding. Beside numbers, the columns of text together get at most two thirds of the room."""
    columns, names = zip(summary.headers, *summary.rows, strict=True), summary.text_columns
    widths = [max(map(_width, column)) + 2 * _PADDING for column in columns]
    left, most = (room, room) if names == len(widths) else (room * 2 / 3, _MAX_TEXT)
    for done, column in enumerate(sorted(range(names), key=widths.__getitem__)):
        widths[column] = min(widths[column], most, left / (names - done))
        left -= widths[column]
    return [*widths[:names], *(min(width, room / 3) for width in widths[names:])]


def _runs_of(sizes: Sequence[float], room: float) -> list[list[int]]:
    """The indices in order, cut wherever the next would not fit."""
    runs: list[list[int]] = [[]]
    for index, size in enumerate(sizes):
        if runs[-1] and sum(sizes[each] for each in runs[-1]) + size > room:
            runs.append([])
        runs[-1].append(index)
    return runs


def _width(text: str) -> float:
    return _SIZE * sum(_WIDTHS.get(character, _OTHER_WIDTH) for character in text)


def _lines(text: str, width: float) -> int:
    """Wrapped lines end short, which takes up to a third more of them."""
    share = round(_width(text) / width, 6) if text else 0
    return 1 if share <= 1 else math.ceil(share * 4 / 3)


def _row(cells: list[str], widths: list[float]) -> str:
    texts = (
        _wrapped(cell, width) if _lines(cell, width) > 1 else _escaped(cell)
        for cell, width in zip(cells, widths, strict=True)
    )
    return " & ".join(texts) + r" \\"


def _wrapped(text: str, width: float) -> str:
    """A word that is wider than a line may break anywhere."""
    words = ("\N{ZERO WIDTH SPACE}".join(word) if _width(word) > width else word for word in text.split())
    return rf"\parbox[t]{{{math.floor(width)}pt}}{{\raggedright\strut {_escaped(' '.join(words))}\strut}}"


def _escaped(text: str) -> str:
    if re.fullmatch(r"[+-]\d+\.\d", text):
        return f"${text}$"
    return re.sub(r"-(?=-)", "-{}", text.translate(_ESCAPES)).replace(NOTHING, "--")
