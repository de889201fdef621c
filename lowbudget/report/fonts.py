"""The figures' typeface: DejaVu Sans, which comes with Matplotlib.

Cutting it down to the letters of a PDF file takes longer than drawing the figure, since it has 6,000 of
them. So its Latin letters are cut out once, and the whole font serves only for what those lack.
"""

import atexit
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fontTools import subset
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager

_WHOLE, _LATIN = "DejaVu Sans", "DejaVu Sans, Latin letters"
_LETTERS = "".join(map(chr, range(32, 127))) + "·†‡…\N{MINUS SIGN}"


@cache
def families() -> list[str]:
    """The value for Matplotlib's `font.family`."""
    folder = TemporaryDirectory()
    atexit.register(folder.cleanup)
    plain, bold = (findfont(FontProperties(family=[_WHOLE], weight=weight)) for weight in (400, 700))
    options = subset.Options(legacy_kern=True, notdef_outline=True, name_IDs=["*"], recalc_timestamp=False)
    options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
    cutter, file = subset.Subsetter(options), str(Path(folder.name, "latin.ttf"))
    cutter.populate(text=_LETTERS)
    with subset.load_font(str(plain), options, dontLoadGlyphNames=True) as font:
        cutter.subset(font)
        font.save(file)
    fontManager.ttflist += [FontEntry(file, name=_LATIN, size="scalable")]
    fontManager.ttflist += [FontEntry(str(bold), name=_LATIN, weight=700, size="scalable")]
    return [_LATIN, _WHOLE]
