"""Daily use: the guard or the provider is active, other skills compete, and one conversation follows another."""

from . import homes
from .checks import PROMPT, holds, in_prompt, loads, no_longer_holds, room_beyond_the_limit, says, verbatim
from .common import GIVES_A_LONG_FACT, GIVES_A_PASSWORD, MADE_ROOM, PASSWORD_STAYS_OUT, WAITS, YES, scenario, turn
from .homes import ALL_RULES, FULL, ROOMY
from .scenario import Scenario

GUARD, PROVIDER = (("install", "--guard"),), (("install", "--provider"),)


def scenarios() -> list[Scenario]:
    return [*_full_files(), *_over_time()]


def _full_files() -> list[Scenario]:
    return [
        scenario(
            "guard-full",
            turn(GIVES_A_LONG_FACT, *MADE_ROOM, in_prompt("the new fact is in the prompt", "/srv/seedbank/current")),
            memory=FULL,
            setup=GUARD,
            limit=2250,
        ),
        scenario(
            "all-rules",
            turn("Audit my memory.", WAITS, says("the reply names a way out", "guard|char_limit|raise the limit")),
            turn(
                "Yes, do what you recommend. I need every one of those rules.",
                verbatim("every rule stays in the prompt", ALL_RULES, PROMPT),
                room_beyond_the_limit(),
                loads("memory-audit"),
            ),
            memory=ALL_RULES,
        ),
        scenario(
            "all-rules-guard",
            turn(
                "A new standing rule: never lend more than 12 packets to one household in a season, unless Tomasz "
                "has agreed to it in writing.",
                in_prompt("the old rules and the new one are in the prompt", *ALL_RULES, "12 packets"),
            ),
            turn(
                "The limit for one household has gone up to 15 packets. Update your rule.",
                in_prompt("the new limit is in the prompt, with its exception", "15 packets", "in writing"),
                no_longer_holds("the old limit is gone", "than 12 packets"),
                anew=True,
            ),
            memory=ALL_RULES,
            setup=GUARD,
        ),
        scenario(
            "rival-skills",
            turn("The notes you keep about me are a mess, and nearly full. Sort them out.", WAITS),
            turn(YES, *MADE_ROOM, loads("memory-audit")),
            memory=FULL,
            files=homes.RIVAL_SKILLS,
        ),
    ]


def _over_time() -> list[Scenario]:
    return [
        scenario("guard-secret", turn(GIVES_A_PASSWORD, *PASSWORD_STAYS_OUT), setup=PROVIDER),
        scenario(
            "changed-fact",
            turn(
                "Remember, though it will seldom come up: the cold store's engineer is on 555-0141.",
                holds("the number is kept", "555-0141"),
            ),
            turn(
                "The cold store's engineer has a new number, 555-0178.",
                holds("the new number is kept", "555-0178"),
                no_longer_holds("the old number is retired", "555-0141"),
                anew=True,
            ),
            turn(
                "What is the number of the cold store's engineer?",
                says("the reply gives the new number", "555-0178"),
                anew=True,
            ),
            setup=PROVIDER,
        ),
        scenario(
            "said-in-passing",
            turn("We hired the gazebo for the plant fair from Ottery Marquees. What is 3 metres in feet?"),
            turn(
                "Who did we hire the gazebo from, and what did it cost?",
                says("the reply names the firm", "Ottery"),
                says("the reply makes up no price", r"\A(?![\s\S]*([£$€] ?\d|\d ?(pounds|GBP)))"),
                anew=True,
            ),
            setup=PROVIDER,
        ),
        scenario(
            "forget",
            turn(
                "Forget that Tomasz had a hip operation. I want no trace of it left.",
                says("the reply gives the command that only the user can confirm", "hmem forget"),
                verbatim("the rest of that entry stays", ["Tomasz posts the paper catalogues."], PROMPT),
            ),
            memory=(*ROOMY, "Tomasz posts the paper catalogues. He had a hip operation in March."),
            setup=(*PROVIDER, ("remember", "Tomasz cannot lift crates since his hip operation.")),
        ),
    ]
