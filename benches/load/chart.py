"""A bar chart of decisions a second, as SVG."""

from html import escape

_WIDTH, _LABELS, _LONGEST_BAR, _TOP, _ROW = 720, 215, 410, 52, 30


def bars(title: str, rates: dict[str, float]) -> str:
    """modegate's bars are coloured. The background is opaque, to read on dark pages too."""
    height = _TOP + _ROW * len(rates) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}"'
        f' viewBox="0 0 {_WIDTH} {height}" role="img"'
        ' font-family="system-ui, sans-serif" font-size="14" fill="#1f2328">',
        f"<title>{escape(title)}</title>",
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        f'<text x="16" y="30" font-size="16" font-weight="600">{escape(title)}</text>',
    ]
    for row, (name, rate) in enumerate(sorted(rates.items(), key=lambda item: -item[1])):
        y, length = _TOP + _ROW * row, _LONGEST_BAR * rate / max(rates.values())
        colour = "#0969da" if name.startswith("modegate") else "#8c959f"
        parts += [
            f'<text x="{_LABELS - 10}" y="{y + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LABELS}" y="{y}" width="{length:.1f}" height="20" fill="{colour}"/>',
            f'<text x="{_LABELS + length + 8:.1f}" y="{y + 15}">{float(f"{rate:.3g}"):,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
