"""The SVG chart: for each layer, the ratio to the fastest peer and the share of bandwidth."""

from collections.abc import Iterator, Sequence
from html import escape
from math import log2

from peers.results import Row

WIDTH, TOP, PITCH = 900, 96, 19
RATIO_LEFT, DOUBLING = 250, 46
RATIO_TICKS = (0.25, 0.5, 1, 2, 4, 8, 16)
SHARE_LEFT, SHARE_WIDTH, SHARE_MOST = 680, 125, 1.3
FASTER, SLOWER, SHARE, FAINT, GRID = "#1f6fb2", "#d1603d", "#7a8a99", "#59636e", "#dde1e6"


def text(x: float, y: float, words: str, anchor: str = "start", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{escape(words)}</text>'


def bar(start: float, end: float, y: float, colour: str) -> str:
    left, width = min(start, end), max(abs(end - start), 1)
    return f'<rect x="{left:.1f}" y="{y - 11}" width="{width:.1f}" height="13" fill="{colour}"/>'


def ratio_x(ratio: float) -> float:
    least, most = RATIO_TICKS[0], RATIO_TICKS[-1]
    return RATIO_LEFT + DOUBLING * log2(min(max(ratio, least), most) / least)


def share_x(share: float) -> float:
    return SHARE_LEFT + SHARE_WIDTH * min(share, SHARE_MOST)


def axes(bottom: int) -> Iterator[str]:
    yield text(RATIO_LEFT, TOP - 34, "Speed over the fastest peer", extra='font-weight="bold"')
    yield text(SHARE_LEFT, TOP - 34, "Share of streaming bandwidth", extra='font-weight="bold"')
    ticks = [(ratio_x(tick), f"{tick:g}×", tick == 1) for tick in RATIO_TICKS]
    ticks += [(share_x(tick), f"{tick:.0%}", tick == 1) for tick in (0, 0.5, 1)]
    for x, label, strong in ticks:
        yield f'<path d="M{x:.1f} {TOP - 14}V{bottom}" stroke="{FAINT if strong else GRID}"/>'
        yield text(x, TOP - 18, label, "middle", f'fill="{FAINT}"')


def layer(row: Row, y: int) -> Iterator[str]:
    yield text(170, y, row.name, "end")
    size = 1e-6 * row.input_bytes
    yield text(236, y, f"{size:.{2 if size < 1 else 1}f} MB", "end", f'fill="{FAINT}"')
    if row.ratio:
        yield bar(ratio_x(1), ratio_x(row.ratio), y, FASTER if row.ratio >= 1 else SLOWER)
        yield text(ratio_x(max(row.ratio, 1)) + 5, y, f"{row.ratio:.2f}× {row.fastest_peer}")
    else:
        yield text(ratio_x(1) + 5, y, "no peer", extra=f'fill="{FAINT}"')
    yield bar(share_x(0), share_x(row.share), y, SHARE)
    yield text(WIDTH - 10, y, f"{row.share:.0%}", "end")


def chart(title: str, device: str, rows: Sequence[Row]) -> str:
    """The largest input comes first."""
    bottom = TOP + PITCH * len(rows) - 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 12}" '
        f'viewBox="0 0 {WIDTH} {bottom + 12}" font-family="sans-serif" font-size="12">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 22, title, extra='font-size="16" font-weight="bold"'),
        text(12, 40, device, extra=f'fill="{FAINT}"'),
        *axes(bottom),
    ]
    for at, row in enumerate(sorted(rows, key=lambda row: -row.input_bytes)):
        parts += layer(row, TOP + PITCH * at)
    return "\n".join([*parts, "</svg>"])
