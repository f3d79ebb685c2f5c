"""The two bearer tokens, kept in the state folder."""

import re
import secrets
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from notegate.errors import NotegateError
from notegate.files import write_atomically

KIOSK_FILE, OPERATOR_FILE = "token", "operator-token"


class Role(StrEnum):
    KIOSK = "kiosk"
    OPERATOR = "operator"


@dataclass(frozen=True, repr=False)
class Tokens:
    kiosk: str
    operator: str

    def role(self, offered: str) -> Role | None:
        for role, token in ((Role.KIOSK, self.kiosk), (Role.OPERATOR, self.operator)):
            if secrets.compare_digest(offered.encode(), token.encode()):
                return role
        return None


def load_tokens(state: Path) -> Tokens:
    """Read both tokens, making any that is missing."""
    tokens = Tokens(_load(state / KIOSK_FILE), _load(state / OPERATOR_FILE))
    if tokens.kiosk == tokens.operator:
        raise NotegateError(
            f"{state / OPERATOR_FILE}: the same as the kiosk's token: delete it to get a new one"
        )
    return tokens


def _load(path: Path) -> str:
    try:
        if not path.exists():
            write_atomically(path, secrets.token_hex(24).encode(), 0o600)
        token = path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise NotegateError(f"{path}: {error.strerror}") from None
    if not re.fullmatch(r"[A-Za-z0-9._~+/=-]{20,200}", token):
        raise NotegateError(
            f"{path}: a token is one line of 20 to 200 letters and digits: "
            "delete the file to get a new one"
        )
    return token
