"""Turning a user's file into text."""

from __future__ import annotations

import json

__all__ = ["text_of"]


def text_of(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")
