"""What a browser sends, and reading it within the limits."""

from http import HTTPStatus
from typing import Any, TypeVar

import pydantic
from starlette.requests import Request

from sevens.errors import SevensError, brief
from sevens_agents.play.web.limits import Limits
from sevens_agents.play.web.seating import digest

TOKEN_HEADER = "X-Table-Token"  # Authorization stays free for a proxy's own password


class Message(pydantic.BaseModel, extra="forbid", strict=True):
    pass


class Variant(Message):
    game: str
    options: dict[str, Any] = {}


class NewTable(Variant):
    name: str = "Player"
    seats: list[str] | None = None  # each `me`, `friend` or an agent; by default, me and agents
    advice: bool = True
    advisor: str | None = None


class Sitting(Message):
    name: str
    seat: int | None = None


class Turn(Message):
    turn: int


class Move(Turn):
    move: str


class Handover(Message):
    seat: int
    agent: str


class Advisor(Message):
    agent: str | None


class Hello(Message):
    """The one message that a socket takes. In the address, a token would end up in logs."""

    token: str | None = None
    told: int = pydantic.Field(default=0, ge=0)


Kind = TypeVar("Kind", bound=Message)


def parse(kind: type[Kind], data: bytes | str) -> Kind:
    try:
        return kind.model_validate_json(data)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = brief(".".join(map(str, first["loc"]))) if first["loc"] else "the message"
        raise SevensError(f"{where}: {first['msg']}") from None


async def read_body(request: Request, limits: Limits, limit: str) -> bytes:
    """It stops reading at the limit, whatever length the sender has declared."""
    most, data = getattr(limits, limit), bytearray()
    is_too_large = int(request.headers.get("content-length", 0)) > most
    if not is_too_large:
        async for chunk in request.stream():
            data += chunk
            if is_too_large := len(data) > most:
                break
    if is_too_large:
        cause = f"that is over {most:,} bytes"
        raise limits.refusal(limit, cause, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return bytes(data)


def person_of(request: Request) -> str | None:
    token = request.headers.get(TOKEN_HEADER)
    return digest(token) if token else None
