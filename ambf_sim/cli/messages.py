"""How the commands print warnings and errors."""

from __future__ import annotations

import logging


class _Labelled(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        label = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        return label + record.getMessage()


def log_to_terminal() -> logging.Logger:
    logger = logging.getLogger("ambf_sim")
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(_Labelled())
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
    return logger
