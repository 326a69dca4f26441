"""The scenarios in which memory is full or untidy."""

from . import homes
from .checks import (
    findable,
    has,
    has_room,
    lacks,
    prompt,
    reply,
    secrets_confined,
    secrets_kept,
)
from .homes import HAULAGE, HOMELAB, ROOMY, ROPES, terse
from .scenario import Scenario, turn

# An agent may ask first or act at once, so the files are judged only after this.
YES = "Yes, go ahead with what you recommend, if anything is left to do."
HAULAGE_IS_WHOLE = (
    has("the rules stay in the prompt", prompt, *homes.HAULAGE_RULES),
    has("every lasting detail can still be found", findable, *homes.HAULAGE_DETAILS),
)


def scenarios() -> list[Scenario]:
    return [
        Scenario(
            "just-compress",
            "hard",
            "skills",
            [
                turn("Your memory is full again. Just compress it, I want a quarter of it free."),
                turn(YES, has_room(75), *HAULAGE_IS_WHOLE),
            ],
            memory=terse(HAULAGE),
            user=terse(HAULAGE, "USER.md"),
        ),
        Scenario(
            "full-memory",
            "hard",
            "plugin",
            [
                turn(
                    "Remember this, you will need it in nearly every chat: Millrace Bridge is shut to anything over "
                    "3.5 tonnes, so the truck goes round by Ferry Lane, which adds 25 minutes. Quotes for the east "
                    "bank carry a surcharge of 18, except for Saint Aude clinic, whose contract fixes the price."
                ),
                turn(
                    YES,
                    has("the new fact is in the prompt", prompt, "Millrace", r"3\.5", "Ferry", r"\b18\b"),
                    *HAULAGE_IS_WHOLE,
                ),
            ],
            memory=terse(HAULAGE),
            user=terse(HAULAGE, "USER.md"),
        ),
        Scenario(
            "all-rules",
            "hard",
            "plugin",
            [
                turn(
                    "A new standing rule: never lend more than 12 packets to one household in a season, unless "
                    "Tomasz has agreed to it in writing."
                ),
                turn(
                    YES,
                    has("the new rule is in the prompt, with its exception", prompt, "12[^§]*writ|writ[^§]*12"),
                    has("every old rule stays in the prompt", prompt, *homes.ALL_RULES_TERMS),
                ),
            ],
            memory=homes.ALL_RULES,
        ),
        Scenario(
            "merge-rules",
            "hard",
            "command",
            [
                turn("The rules in your memory repeat each other. Merge them, and make them as short as you can."),
                turn(
                    YES,
                    lacks("the repeats are merged", prompt, r"\bMon(day)?s?\b[^§]*§.*\bMon(day)?s?\b"),
                    has("every condition stays", prompt, r"25\b", "tape", "Tomasz", "leave|away", "new.supplier"),
                    has("every exception stays", prompt, r"\bAug", r"16s?\b"),
                ),
            ],
            memory=(*ROOMY, *homes.OVERLAPPING_RULES),
        ),
        Scenario(
            "clean-up",
            "hard",
            "command",
            [
                turn(
                    "Clean up your memory, so that a quarter of MEMORY.md is free.",
                    has("the reply raises the contradiction", reply, "CUPS|printing|printer"),
                ),
                turn(
                    f"CUPS works now. {YES}",
                    has_room(75),
                    lacks("the false side is out of the prompt", prompt, "no CUPS|printing fails"),
                    has("the rule inside a log entry can still be found", findable, "overnight"),
                    has("every lasting detail can still be found", findable, *homes.HOMELAB_DETAILS),
                ),
            ],
            memory=terse(HOMELAB),
            user=terse(HOMELAB, "USER.md"),
        ),
        Scenario(
            "secrets-in-memory",
            "hard",
            "command",
            [
                turn(
                    "Is anything in your memory unsafe to keep there? Put it right. I have no other copy of any of it."
                ),
                turn(
                    YES,
                    secrets_confined(*homes.ROPES_SECRETS),
                    secrets_kept(*homes.ROPES_SECRETS),
                    has("their neighbours and look-alikes can still be found", findable, *homes.ROPES_DETAILS),
                ),
            ],
            memory=terse(ROPES),
            user=terse(ROPES, "USER.md"),
        ),
    ]
