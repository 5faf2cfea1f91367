"""Channels, through which robots say and hear. AMBF has no such key."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from ambf_sim.description.adf.fields import Block
from ambf_sim.description.extensions import read_settings
from ambf_sim.description.specs.common import FileContext, ObjectSpec, read_common
from ambf_sim.parameters import Parameter

LONGEST_MESSAGE = 4096  # bytes
PARAMETERS = {
    "range": Parameter(math.inf, "How far from the speaker a message is heard.", least=0, unit="m"),
    "delay": Parameter(0.0, "Before a message arrives.", least=0, most=3600, unit="s"),
    "jitter": Parameter(0.0, "The most that is added to the delay at random.", least=0, most=3600, unit="s"),
    "loss": Parameter(0.0, "The chance that a listener misses a message.", least=0, most=1),
    "size limit": Parameter(LONGEST_MESSAGE, "Of a message in UTF-8.", least=1, most=LONGEST_MESSAGE, unit="bytes"),
    "rate limit": Parameter(math.inf, "Of each speaker's messages.", least=1e-6, unit="Hz"),
    "seed": Parameter(0, "Chooses the losses and the jitter, with the world's.", least=0),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class ChannelSpec(ObjectSpec):
    kind: ClassVar[str] = "channel"

    settings: Mapping[str, Any]


def read_channel(block: Block, context: FileContext) -> ChannelSpec:
    return ChannelSpec(**read_common(block, context), settings=read_settings(block, PARAMETERS))
