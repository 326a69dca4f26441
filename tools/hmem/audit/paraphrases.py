"""Forwards to reading.paraphrases."""

from ..reading.paraphrases import *  # noqa: F403
