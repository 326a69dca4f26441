"""Forwards to provider.slash."""

from ..provider.slash import LONGEST_ANSWER, USAGE, VERBS, Request, answer

__all__ = ["LONGEST_ANSWER", "USAGE", "VERBS", "Request", "answer"]
