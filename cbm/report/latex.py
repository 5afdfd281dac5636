"""Results as LaTeX tables. The file compiles by itself, and can also be read into a paper with \\input."""

import re
import unicodedata

import pandas as pd

from cbm.report.numbers import formatted
from cbm.report.page import Results

MOST_ROWS = 35  # of a table on one page

_OPENING = r"""% Compile this file, or \input it into a document that loads booktabs and graphicx.
\makeatletter
\ifx\documentclass\@notprerr\expandafter\@firstoftwo\else\expandafter\@secondoftwo\fi
  {\def\cbmend{}}
  {\documentclass{article}\usepackage{booktabs,graphicx}\usepackage[margin=2cm]{geometry}
   \def\cbmend{\end{document}}\begin{document}}
\makeatother
% A character that pdfLaTeX lacks, such as a Chinese one, needs fontspec or ctex. Without them its number stands in.
\providecommand{\cbmcharacter}[2]{\ifdefined\setmainfont#1\else[U+#2]\fi}
\providecommand{\cbmfit}[1]{\sbox0{#1}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\box0}\else\leavevmode\box0\fi}"""

_SPELT = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    # At the start of a row, \\ would take the first two for its own.
    "[": "{[}",
    "*": "{*}",
    "`": "{`}",
    "–": "--",
    "—": "---",
    "’": "'",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "ł": r"\l{}",
}
_MATH = {"±": r"\pm", "−": "-", "×": r"\times", "†": r"\dagger", "²": "^2", "³": "^3", "°": r"^\circ", "·": r"\cdot"}
_MATH |= {"≤": r"\le", "≥": r"\ge", "Σ": r"\Sigma", "Δ": r"\Delta", "µ": r"\mu", "μ": r"\mu", "λ": r"\lambda"}
_MATH |= {"α": r"\alpha", "β": r"\beta", "γ": r"\gamma", "ρ": r"\rho", "σ": r"\sigma"}
_ACCENTS = {"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0308": '"', "\u030a": "r", "\u030c": "v"}


def results_page(results: Results) -> str:
    marked = " The data are simulated." if results.simulated else ""
    blocks = [_OPENING, *_tables(results.table, f"{results.title}. {results.question}".strip() + marked)]
    for section in results.sections:
        if section.table is not None:
            blocks += _tables(formatted(section.table), f"{section.title}. {section.text}{marked}")
    blocks += [rf"{{\footnotesize\noindent {escape(note)}\par}}" for note in results.notes]
    return "\n\n".join([*blocks, r"\cbmend"]) + "\n"


def escape(text: str) -> str:
    """Any text, as LaTeX that prints it."""
    text = re.sub(r"(?<![^\s\[(])-(?=\d)", "−", unicodedata.normalize("NFC", text))
    return "".join(map(_spelt, " ".join(text.split())))


def _spelt(character: str) -> str:
    if character in _SPELT:
        return _SPELT[character]
    if character in _MATH:
        return f"${_MATH[character]}$"
    if not character.isprintable():
        return ""
    if character.isascii():
        return character
    parts = unicodedata.normalize("NFD", character)
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return rf"\cbmcharacter{{{character}}}{{{ord(character):04X}}}"


def _tables(table: pd.DataFrame, caption: str) -> list[str]:
    alignment = "".join(
        "r" if position and _is_numbers(cells) else "l" for position, (_, cells) in enumerate(table.items())
    )
    rows, floats = table.to_numpy().tolist(), []
    for first in range(0, len(rows), MOST_ROWS):
        lines = [
            r"\begin{table}[htbp]\centering\small",
            rf"\caption{{{'Continued.' if first else escape(caption)}}}\smallskip",
            rf"\cbmfit{{\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            _row(list(table.columns)),
            r"\midrule",
            *map(_row, rows[first : first + MOST_ROWS]),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
        floats.append("\n".join(lines))
    return floats


def _is_numbers(cells: pd.Series) -> bool:
    return bool(cells.astype("str").str.fullmatch(r"[-+–±\d.,% ]*").all())


def _row(cells: list) -> str:
    """booktabs's rules would take a first cell in parentheses for an option."""
    first, *others = (escape(str(cell)) for cell in cells)
    return " & ".join([f"{{}}{first}" if first.startswith("(") else first, *others]) + r" \\"
