"""Who may do what. Secrets are 256 random bits, so one round of SHA-256 is enough to store them."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Literal, get_args

from seenit.errors import SeenitError
from seenit.server.audit import Actor, Audit
from seenit.server.limits import SESSION_LIFE
from seenit.server.state import State, now

Role = Literal["submit", "review", "admin"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each can do all that those before it can."""
LONGEST_NAME = 100
SELECT = "SELECT id, name, role, created, revoked FROM tokens"


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    role: Role
    created: str
    revoked: str | None

    def can(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    @property
    def actor(self) -> Actor:
        return Actor(self.name, self.id)


@dataclass(frozen=True)
class NewToken(Token):
    token: str
    """The secret, which is shown only this once."""


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, state: State) -> None:
        self._state, self._audit = state, Audit(state)

    def _one(self, test: str, *values: object) -> Token | None:
        rows = self._state.run(f"{SELECT} WHERE {test}", *values)
        return Token(*rows[0]) if rows else None

    def all(self) -> list[Token]:
        return [Token(*row) for row in self._state.run(f"{SELECT} ORDER BY rowid")]

    def get(self, id: str) -> Token | None:
        return self._one("id = ?", id) if id.isascii() else None

    def create(self, name: str, role: Role, actor: Actor) -> NewToken:
        if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
            raise SeenitError(f"a token's name is 1 to {LONGEST_NAME} printable characters")
        secret = f"seenit_{secrets.token_urlsafe(32)}"
        new = NewToken(secrets.token_hex(5), name, role, now(), None, secret)
        with self._state.writing():
            sql = "INSERT INTO tokens VALUES (?, ?, ?, ?, NULL, ?)"
            self._state.run(sql, new.id, name, role, new.created, _hash(secret))
            self._audit.record(actor, "create_token", name, note=f"{role} token {new.id}")
        return new

    def revoke(self, token: Token, actor: Actor) -> Token:
        """It stops working at once, and so do the browsers that signed in with it."""
        with self._state.writing():
            sql = "UPDATE tokens SET revoked = ? WHERE id = ? AND revoked IS NULL RETURNING id"
            if self._state.run(sql, now(), token.id):
                note = f"{token.role} token {token.id}"
                self._audit.record(actor, "revoke_token", token.name, note=note)
        return self.get(token.id) or token

    def holder(self, secret: str) -> Token | None:
        return self._one("hash = ? AND revoked IS NULL", _hash(secret))

    def open_session(self, token: Token) -> str:
        """A secret for a browser's cookie, so that the browser never keeps the token."""
        secret = secrets.token_urlsafe(32)
        with self._state.writing():
            self._state.run("DELETE FROM sessions WHERE expires < ?", now())
            sql = "INSERT INTO sessions VALUES (?, ?, ?)"
            self._state.run(sql, _hash(secret), token.id, now(SESSION_LIFE))
        return secret

    def session_holder(self, secret: str) -> Token | None:
        test = (
            "revoked IS NULL AND id = (SELECT token FROM sessions WHERE hash = ? AND expires > ?)"
        )
        return self._one(test, _hash(secret), now())

    def close_session(self, secret: str) -> None:
        with self._state.writing():
            self._state.run("DELETE FROM sessions WHERE hash = ?", _hash(secret))
