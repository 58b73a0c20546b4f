"""A view: the table as one seat sees it, as plain data."""

import pydantic


class _Data(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid")


class Card(_Data):
    """One card, or a pile of like cards. `Card()` is one that the viewer cannot see.

    Attributes:
        text: Its name.
        face_down: The other seats cannot see it.
        symbol: A character for the middle of its face.
        pips: For the middle of its face too: up to seven coins.
        colours: CSS colours for a band at the top and one at the bottom.
        marks: Text for those bands, so that colour is never the only sign.
        faded: It is out of play.
        count: The size of the pile.
        moves: Those that a click on it offers in the browser, each with the words for its button.
            Illegal ones are left out there, and a move that no card offers gets a plain button.
    """

    text: str | None = None
    face_down: bool = False
    symbol: str = ""
    pips: int = pydantic.Field(default=0, ge=0, le=7)
    colours: tuple[str, str] | None = None
    marks: tuple[str, str] | None = None
    faded: bool = False
    count: int | None = None
    moves: dict[str, str] = pydantic.Field(default_factory=dict)


class Zone(_Data):
    """Cards that lie together.

    Attributes:
        name: What they are; empty for a seat's only cards.
        cards: In order.
        places: Room is kept for this many.
        total: What they add up to, as far as the viewer can tell.
        moves: As a card's, but offered once all of these cards are picked.
    """

    name: str = ""
    cards: list[Card] = []
    places: int = 0
    total: str | None = None
    moves: dict[str, str] = pydantic.Field(default_factory=dict)


class Area(_Data):
    """What lies before one seat, or in the middle of the table.

    Attributes:
        figures: Chips, points and the like, by name.
        labels: A word or two each, such as `dealer`.
        zones: Its cards.
    """

    figures: dict[str, int | str] = {}
    labels: list[str] = []
    zones: list[Zone] = []


class View(_Data):
    """The table for one viewer. A game gives the first six fields, and the engine the rest.

    Attributes:
        stage: How far the game has come.
        table: The middle of the table.
        seats: An area for each seat.
        notes: Short lines for below the table.
        warning: A few words that the browser keeps in sight.
        supply: Cards to choose from that lie nowhere on the table. Only the browser shows them.
        title: The game's name.
        names: What each seat is called.
        seat: The viewer's, or None if it sees every card.
        actor: The seat to move, `CHANCE` or `OVER`.
        moves: The legal moves, if the viewer sees the cards of the seat to move.
    """

    stage: str = ""
    table: Area = Area()
    seats: list[Area]
    notes: list[str] = []
    warning: str = ""
    supply: Zone | None = None
    title: str = ""
    names: list[str] = []
    seat: int | None = None
    actor: int = -1
    moves: list[str] = []

    def labels_of(self, seat: int) -> list[str]:
        """A seat's labels, with `to move` if it is.

        Args:
            seat: Its number.
        """
        return self.seats[seat].labels + ["to move"] * (seat == self.actor)
