"""What the ranking knows about English. Other languages get their small words from text/lexicon."""

import re

SMALL_WORDS = frozenset(
    """a about after again ago all also am an and any anything are around as at be because been before being between
    both but by can could d did didn do does doesn doing don done during each either else ever for from had has have
    having he her here hers herself him himself his how i if in into is isn it its itself just ll m many may me might
    mine much must my myself no nor not of off on once onto or other our ours out over re s shall she should so some
    something such t than that the their theirs them themselves then there these they this those through to too up us
    ve very was wasn we were what whats when where wheres whether which while who whom whose why will with would you
    your yours yourself please thanks thank hi hello hey ok okay yes yeah""".split()  # noqa: SIM905
)
# They frame a question more often than they name its subject.
VAGUE_WORDS = frozenset(
    """get give go going make take use using need want know tell say mention remind remember think kind type sort thing
    way like likely long often time recent currently usually still supposed put keep let look see find help good best
    new one great nice cool sure fine try next continue conversation discuss talk summary aspect different various
    across throughout overall only far most latest current recommend suggest consider ask always never prefer""".split()  # noqa: SIM905
)
MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
CALENDAR = frozenset(name[:6] for name in (*MONTHS, *WEEKDAYS))
ASSISTANTS = frozenset({"assistant", "agent", "ai", "model"})
ROLES = ASSISTANTS | {"user", "system", "tool", "human"}
"""Speakers whose names are everyday words, and so no cue."""

GREETING = re.compile(r"(?i)\bgood (?:morning|afternoon|evening|night)\b")
FRAME = re.compile(
    r"(?i)\b(?:in|across|throughout|from|during|on) (?:all )?(?:of )?(?:our|my|all|the previous|earlier|past) (?:\w+ )?"
    r"(?:sessions|conversations?|chats?|messages|discussions?)\b|\b(?:brought|bring) up\b|\bover time\b"
)
"""It says that the question is about the past, and nothing about its subject."""
ASKS_TIME = re.compile(r"^when\b|\b(?:how long|(?:what|which) (?:year|month|week|day|date|time))\b")
ASKS_NAME = re.compile(r"\b(?:where|which|who|names?)\b")
ASKS_NUMBER = re.compile(r"\bhow (?:many|much|long|old)\b")
ASKS_ADVICE = re.compile(r"\b(?:should|could|can|would|suggest|recommend|how do i|how to)\b")
LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|ha(?:ve|s|d) (?:i|we|my)|so far|recap|summar\w+"
    r"|(?:i|we|you) (?:\w+[^e]ed|said|told|brought))\b"
)
ASKS_ASSISTANT = re.compile(
    r"\b(?:did you|you (?:\w+[^e]ed|said|told|gave|wrote)|your (?:advice|answer|suggestions?))\b"
)
REQUEST = re.compile(
    r"(?i)(?:^|(?<=,)|\b(?=(?:can|could|would|do) you\b))\s*(?:(?:so|and|but|please) )?"
    r"(?:(?:can|could|would|do|did|should) (?:you|i|we)|(?:remind|tell) me"
    r"|(?:how|what|which|where|when|why|who)(?: \w+)?? (?:can|do|does|did|should|would)"
    r"|(?:how|what|where|when|who)(?:['’]s| is| are))\b"
)
RULE = re.compile(
    r"(?i)\b(?:i|we)(?:['’](?:m|d|re|ve)| am| are| have| would)?(?: \w+ly| also| much| just)?"
    r" (?:prefer|rather|always|(?<!ve )never|only|avoid|dislike|hate|despise|detest|refuse"
    r"|insist|cannot|can['’]?t (?:stand|eat)"
    r"|(?:do not|don['’]?t|not) (?:\w+ly )?(?:like|enjoy|eat|drink|want|care|interested|comfortable|keen|a fan))\b"
    r"|\b(?:my preference|preference for|aversion|allerg(?:ic|y|ies)|intoleran(?:t|ce)|phobia|from now on)\b"
    r"|^(?:please )?(?:always|never) (?!mind)"
    r"|\b(?:всегда|никогда|предпочитаю|не люблю|аллерги\w+|immer|niemals|bevorzuge|siempre|nunca|prefiero|alérgic[oa]"
    r"|toujours|jamais|je préfère|allergi(?:sch|que)|sempre|preferisco|prefiro)\b|不喜欢|过敏|以后都|从不|不要再"
)
OCCASION = re.compile(r"(?i)\b(?:when(?:ever)?|if|every time) ([^,.;]+)")
"""When a rule applies."""
PAST = re.compile(r"\b(?:\w+[^e\W]ed|was|were|had|did|went|saw|met|got|took|came)\b")
CHANGES = re.compile(
    r"(?i)\b(?:now|new|instead|no longer|any ?more|updated|changed|moved|pushed|rescheduled|postponed|extend(?:ed)?"
    r"|shorten(?:ed)?|increased|decreased|reduced|raised|lowered|dropped|improved|adjusted|switched|revised"
    r"|renamed|went (?:up|down))\b"
)
AGREES = re.compile(r"(?i)\W*(?:yes|yeah|yep|sure|ok|okay|please|go ahead|да|ja|sí|oui|sim)\b|\W*[好是]")
CORRECTS = re.compile(r"(?i)\W*(?:actually|no,|sorry|oops|wait\b|correction|i meant|make (?:it|that)|scratch that)")
TELLS_TIME = re.compile(
    r"\b(?:yesterday|tomorrow|tonight|today|ago|recently|since|the other day|weeks|months|years|(?:19|20)\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:last|next|this|past) (?:week|month|year|night|morning|spring"
    r"|summer|autumn|fall|winter|mon|tue|wed|thu|fri|sat|sun))"
)
TELLS_NAME = re.compile(r"[a-z] [\"“]?[A-Z][a-z]")
TELLS_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|first|second|third)\b")
