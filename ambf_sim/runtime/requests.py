"""What a client may call by name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from ambf_sim.runtime.transport.server import Access, Peer, ProtocolError, Reply

Arguments = dict[str, Any]


class Request(NamedTuple):
    """`serve` calls the reply, perhaps later.

    Attributes:
        source: Whom the journal names for its commands, if not the client itself.
    """

    serve: Callable[[Peer, Arguments, Reply], None]
    needs: Access = Access.CONTROL
    source: str = ""
    takes_arrays: bool = False


def answered(answer: Callable[[Any, Arguments], Any], needs: Access = Access.CONTROL, **traits: Any) -> Request:
    """One whose result is at once what `answer` returns."""
    return Request(lambda peer, arguments, reply: reply(answer(peer, arguments)), needs, **traits)


def of_type(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise ProtocolError(f"{what} must be a {kind.__name__}")
    return value
