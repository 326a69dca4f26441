"""Verdicts, as a judge who reads the audit would give them."""

import json
import re

from support.homes import run_hmem


def passages():
    return run_hmem("audit", "--json").json["passages"]


def id_of(words):
    (found,) = [passage["id"] for passage in passages() if words in passage["text"]]
    return found


def tidy(*options, **verdicts):
    return run_hmem("tidy", "--verdicts", "-", *options, stdin=json.dumps(verdicts))


def archiving(*openings):
    """The arguments of a tidy that archives the passages with these words."""
    return ["tidy", "--apply", "--verdicts", json.dumps({"archive": [id_of(words) for words in openings]})]


def from_labels(listed, expected):
    """Rules, both sides of a conflict and all of USER.md stay; logs are archived; the rest may move."""

    def holding(parts):
        return {one["id"] for one in listed for part in parts if part in one["text"] or one["text"][:-1] in part}

    keep = holding([*expected.get("must_stay", []), *(side for pair in expected["contradictions"] for side in pair)])
    archive = holding(expected["stale"]) - keep
    pinned = {name.partition(".")[0] for name in keep}
    keep = {one["id"] for one in listed if one["id"].partition(".")[0] in pinned or one["file"] == "USER.md"} - archive
    move = {one["id"] for one in listed} - keep - archive
    return {"keep": sorted(keep), "archive": sorted(archive), "move": {"Reference": sorted(move)}}


def notes_text(home, folder=""):
    return "\n".join(path.read_text("utf-8") for path in sorted((home / "hmem/notes" / folder).rglob("*.md")))


def lost(original, home, secrets=()):
    """The runs of words between punctuation marks that are now in neither memory nor a note."""
    for secret in secrets:
        original = original.replace(secret, "\n")
    prompt = "\n".join(path.read_text("utf-8") for path in (home / "memories").glob("*.md"))
    kept = " ".join(f"{prompt}\n{notes_text(home)}".split())
    pieces = (" ".join(piece.split()).strip("#*- ") for piece in re.split(r"[.,;:!?。，；：§\n]", original))
    return [piece for piece in pieces if len(piece) > 3 and piece not in kept]
