"""Findings as text, JSON, GitHub annotations or SARIF, and the rule reference."""

import json
import os
from collections import Counter
from collections.abc import Callable
from difflib import diff_bytes, unified_diff
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from .findings import RULES, SEVERITIES, Finding


def as_text(findings: list[Finding], skills: int, notes: bool = True) -> str:
    """A remedy is printed the first time that it applies."""
    lines, remedies = [], set()
    for f in (f for f in findings if notes or f.severity != "note"):
        lines.append(f"{f.path}:{f.line}:{f.column}: {f.severity} [{f.rule}] {_message(f)}")
        lines += [f"    {f.remedy}"] * (f.remedy not in remedies)
        remedies.add(f.remedy)
    return "\n".join([*map(_printable, lines), _summary(findings, skills, notes)])


def as_json(findings: list[Finding], skills: int) -> str:
    return json.dumps({"skills": skills, "findings": [finding._asdict() for finding in findings]})


def as_github(findings: list[Finding], skills: int, notes: bool = True) -> str:
    def escape(text: str, also: str = "") -> str:
        return _printable("".join(quote(c) if c in "%\r\n" + also else c for c in text))

    lines = [
        f"::{'notice' if f.severity == 'note' else f.severity} file={escape(f.path, ':,')},line={f.line},"
        f"col={f.column},title={f.rule}::{escape(f'{_message(f)}. {f.remedy}')}"
        for f in findings
        if notes or f.severity != "note"
    ]
    return "\n".join([*lines, _summary(findings, skills, notes)])


def as_sarif(findings: list[Finding], skills: int) -> str:
    rules = [
        {"id": rule.id, "shortDescription": {"text": rule.summary}, "defaultConfiguration": {"level": rule.severity}}
        for rule in RULES.values()
    ]
    run = {"tool": {"driver": {"name": "skill-lint", "rules": rules}}, "results": list(map(_sarif_result, findings))}
    about = {"columnKind": "unicodeCodePoints", "properties": {"skills": skills}}
    return json.dumps({"version": "2.1.0", "runs": [{**run, **about}]})


FORMATS: dict[str, Callable[..., str]] = {"text": as_text, "json": as_json, "github": as_github, "sarif": as_sarif}


def as_diff(path: str, new_path: str, old: bytes, new: bytes) -> bytes:
    """In git's form, so that `git apply` takes it."""
    head = f"diff --git a/{path} b/{new_path}\n" + f"rename from {path}\nrename to {new_path}\n" * (path != new_path)
    names = os.fsencode(f"a/{path}"), os.fsencode(f"b/{new_path}")
    lines = diff_bytes(unified_diff, BytesIO(old).readlines(), BytesIO(new).readlines(), *names)
    ended = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return os.fsencode(head) + b"".join(ended)


def rule_reference() -> str:
    rows = [
        f"| `{r.id}` | {r.severity} | {r.agents or 'all'} | {'yes' * r.spec} | {'yes' * r.fixable} | {r.summary} |"
        for r in sorted(RULES.values(), key=lambda rule: rule.id)
    ]
    return """# skill-lint rules

An id's first word is its family. *Level* holds when you target the agents named.
*Spec* marks the rules of `--profile spec`; *Fix* marks those that `--fix` can repair.

| Rule | Level | Agents | Spec | Fix | Meaning |
|---|---|---|---|---|---|
""" + "\n".join(rows)


def _message(finding: Finding) -> str:
    return f"{finding.message} ({', '.join(finding.agents) or 'all agents'})"


def _sarif_result(finding: Finding) -> dict[str, object]:
    path = Path(finding.path)
    uri = path.as_uri() if path.is_absolute() else quote(finding.path, errors="surrogateescape")
    region = {"startLine": finding.line, "startColumn": finding.column}
    return {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": f"{_message(finding)}. {finding.remedy}"},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "properties": {"actual": finding.actual, "limit": finding.limit},
    }


def _summary(findings: list[Finding], skills: int, notes: bool) -> str:
    tally = Counter(finding.severity for finding in findings) + Counter(skill=skills)
    counted = {noun: f"{tally[noun]:,} {noun}{'s' * (tally[noun] != 1)}" for noun in ("skill", *SEVERITIES)}
    found = ", ".join(counted[severity] for severity in reversed(SEVERITIES) if tally[severity])
    fixable = sum(finding.fixable for finding in findings)
    hints = f" --fix repairs {fixable}." * (fixable > 0) + " --notes shows notes." * bool(tally["note"] and not notes)
    return f"Checked {counted['skill']}: {found or 'no findings'}.{hints}"


def _printable(text: str) -> str:
    """File names and links are other people's text; they must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
