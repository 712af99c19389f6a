"""Whether the server is shared with other machines, and the tokens that then let people in."""

import os
import re
import secrets
from dataclasses import dataclass, field
from functools import cache
from ipaddress import ip_address

import streamlit as st

from mai_core.base.errors import InputError
from mai_core.ui.internals import get_hostname

FIXED_TOKEN = "MAI_TOKEN"  # the variable that keeps the visitors' token, and so their links, over a restart
TOKEN_FORM = re.compile(r"[\w-]{16,200}", re.ASCII)
TOKEN_BYTES = 24


def _new_token() -> str:
    return secrets.token_hex(TOKEN_BYTES)


@dataclass(frozen=True)
class Access:
    """Shared links carry the visitors' token. The host's is only ever printed in the server's terminal."""

    is_shared: bool
    visitor_token: str = field(default_factory=_new_token, repr=False)
    host_token: str = field(default_factory=_new_token, repr=False)

    @property
    def parameter(self) -> str:
        """A token's name in an address. An unshared server needs none, except to recover another browser's work."""
        return "token" if self.is_shared else "recover"

    def is_host_token(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.host_token.encode())

    def is_token(self, token: str) -> bool:
        return self.is_host_token(token) or secrets.compare_digest(token.encode(), self.visitor_token.encode())


@cache
def server_access() -> Access:
    """Decided once: Streamlit reads a changed config file again, but goes on listening where it did."""
    if not is_shared():
        return Access(is_shared=False)
    token = os.environ.get(FIXED_TOKEN) or _new_token()
    if not TOKEN_FORM.fullmatch(token):
        raise InputError(
            f"{FIXED_TOKEN} must have 16 to 200 letters, digits, hyphens or underscores. Unset it to get a random one."
        )
    return Access(is_shared=True, visitor_token=token)


def is_shared() -> bool:
    """Tell whether Streamlit's settings let another machine in, directly or through a proxy."""
    names = [
        st.get_option("server.address"),  # with none, it listens on every interface
        st.get_option("browser.serverAddress"),
        *(st.get_option("server.allowedHosts") or ["*"]),
        *map(get_hostname, st.get_option("server.corsAllowedOrigins")),
    ]
    return not (all(map(is_loopback, names)) and st.get_option("server.enableCORS"))


def is_loopback(name: str | None) -> bool:
    name = (name or "").strip().lower().rstrip(".")
    try:
        return ip_address(name.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return name == "localhost"


def cookie_name(what: str, host_header: str) -> str:
    """Cookies ignore ports, so two dashboards on one host need names of their own."""
    port = host_header.rpartition(":")[2]
    return f"mai_{what}_{port if port.isdecimal() else 'default'}"
