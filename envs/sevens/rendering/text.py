"""A view as text."""

from sevens.rendering.view import Area, Card, View, Zone


def as_text(view: View) -> str:
    """A hidden card is `?`, one that lies face down `[3]`, and a faded one `(3)`."""
    lines = [", ".join(filter(None, [f"{view.title}: {view.stage}", _figures(view.table)]))]
    lines += [f"{zone.name or 'table'}: {_zone(zone)}" for zone in view.table.zones]
    width = max(map(len, view.names)) + 1
    for seat, (name, area) in enumerate(zip(view.names, view.seats, strict=True)):
        labels = ", ".join(view.labels_of(seat))
        unnamed = [_zone(zone) for zone in area.zones if not zone.name]
        parts = filter(None, [_figures(area), *unnamed, labels and f"({labels})"])
        lines.append(f"{name + ':':{width}} {'  '.join(parts)}".rstrip())
        lines += [f"  {zone.name}: {_zone(zone)}" for zone in area.zones if zone.name]
    return "\n".join(lines + view.table.labels + view.notes)


def _figures(area: Area) -> str:
    return ", ".join(f"{name} {value}" for name, value in area.figures.items())


def _zone(zone: Zone) -> str:
    gap = ", " if any(card.count is not None for card in zone.cards) else " "
    cards = gap.join(_card(card) for card in zone.cards if card.count != 0) or "-"
    return cards if zone.total in (None, "?") else f"{cards} = {zone.total}"


def _card(card: Card) -> str:
    text = "?" if card.text is None else card.text
    text = f"({text})" if card.faded else f"[{text}]" if card.face_down else text
    return text if card.count is None else f"{card.count} x {text}"
