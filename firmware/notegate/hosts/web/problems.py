"""How a request is refused: an HTTP status, a stable word and a sentence."""

from collections.abc import Mapping
from typing import Any

from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from notegate.acceptor.commands import Reply
from notegate.words import Explained


class Problem(Explained):
    """The API's own refusals. The acceptor's are its `Reply`."""

    UNKNOWN_HOST = "unknown_host", "The device is not known by that name: add it to web.names."
    UNKNOWN_ORIGIN = "unknown_origin", "That web page may not call: add it to web.origins."
    NO_TOKEN = "no_token", "Send a valid token, as 'Authorization: Bearer TOKEN'."
    KIOSK_ONLY = "kiosk_only", "That needs the kiosk's token."
    OPERATOR_ONLY = "operator_only", "That needs the operator's token."
    NOT_IN_CONTROL = "not_in_control", 'The API only watches: to control, set host = "http".'
    OTHER_JOURNAL = "other_journal", "That sequence number comes from another journal."
    NO_PICTURE = "no_picture", "No picture of that note is kept."
    TOO_MANY_STREAMS = "too_many_streams", "Too many event streams are open: close one."
    INVALID = "invalid", "The request is not valid."


_STATUSES: Mapping[Problem | Reply, int] = {
    Problem.NO_TOKEN: 401,
    Problem.UNKNOWN_HOST: 403,
    Problem.UNKNOWN_ORIGIN: 403,
    Problem.KIOSK_ONLY: 403,
    Problem.OPERATOR_ONLY: 403,
    Problem.NO_PICTURE: 404,
    Reply.UNKNOWN_NOTE: 404,
    Problem.INVALID: 422,
    Reply.OUT_OF_RANGE: 422,
    Problem.TOO_MANY_STREAMS: 429,
    Reply.BUSY: 503,
    Reply.JOURNAL_FAILED: 503,
    Reply.STOPPED: 503,
}
_CONFLICT = 409
"""Every other refusal: the request is sound, but not for this device at this moment."""


class Error(BaseModel):
    error: str = Field(description="A stable word, such as `too_late`.")
    message: str = Field(description="A sentence for people.")


class Refused(Exception):
    def __init__(self, word: Problem | Reply, message: str = "") -> None:
        super().__init__(message or word.explanation)
        self.word = word

    def response(self) -> JSONResponse:
        headers = {"WWW-Authenticate": "Bearer"} if self.word is Problem.NO_TOKEN else None
        return error_response(_STATUSES.get(self.word, _CONFLICT), self.word, str(self), headers)


def error_response(
    status: int, word: str, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"error": word, "message": message}, status, headers)


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Error, "description": "Refused. Nothing was done."},
    503: {"model": Error, "description": "The device cannot answer now. Repeat the request."},
}
"""For the OpenAPI document."""

JSON_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {
        "description": refusal["description"],
        "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
    }
    for status, refusal in REFUSALS.items()
}
"""The same for a route that answers in another media type, which its refusals do not share."""
