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
    """get gets getting give go goes going make makes making take takes use uses used using need needs want wants know
    tell say says said mention mentioned mentions remind remember think thinks kind kinds type types sort thing things
    way ways like likely long often time times recently recent currently usually still supposed put keep let look see
    find help good best new one great nice cool sure fine try next continue conversation conversations discuss discussed
    talk talked summary summarize summarise aspect aspects
    different various across throughout overall only far""".split()  # noqa: SIM905
)
# Forms that no stemmer leads back to their base. Those that are as often another word (left, rose, lit) are omitted.
_FORMS = """become became; begin began begun; bend bent; bite bitten; blow blew blown; break broke broken;
    bring brought; build built; burn burnt; buy bought; catch caught; choose chose chosen; come came; deal dealt;
    dig dug; draw drew drawn; dream dreamt; drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen;
    feed fed; feel felt; fight fought; find found; fly flew flown; forget forgot forgotten; freeze froze frozen;
    get got gotten; give gave given; go went gone goes; grow grew grown; hang hung; hear heard; hide hid hidden;
    hold held; keep kept; know knew known; lead led; learn learnt; lend lent; lose lost; make made; mean meant;
    meet met; pay paid; ride rode ridden; ring rang; run ran; say said; see saw seen; seek sought; sell sold;
    send sent; shake shook; shoot shot; show shown; sing sang sung; sit sat; sleep slept; speak spoke spoken;
    spend spent; stand stood; steal stole stolen; stick stuck; swim swam swum; take took taken; teach taught;
    tear tore torn; tell told; think thought; throw threw thrown; understand understood; wake woke woken;
    wear wore worn; win won; write wrote written; child children kid kids; person people; man men; woman women;
    foot feet; tooth teeth; mouse mice; wife wives; knife knives; shelf moved_notes; mother mom mum moms; father dad;
    grandmother grandma; grandfather grandpa; photo photograph photographs pic pics picture pictures;
    favorite favourite fave fav; color colour colours; center centre; license licence; bicycle bike bikes;
    television tv"""
BASE_FORM = {form: group.split()[0] for group in _FORMS.split(";") for form in group.split()[1:]}

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
ROLES = frozenset({"user", "assistant", "system", "tool", "human", "agent"})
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
LASTING = re.compile(
    r"(?i)\b(?:i (?:\w+ )?prefer|my preference|i['’]d rather|i (?:always|never)|from now on)\b"
    r"|^(?:please )?(?:always|never) (?!mind)"
)
CHANGES = re.compile(
    r"(?i)\b(?:now|new|instead|no longer|any ?more|updated|changed|moved|pushed|rescheduled|postponed|extended"
    r"|shortened|increased|decreased|reduced|raised|lowered|dropped|improved|adjusted|switched|revised"
    r"|renamed|went (?:up|down))\b"
)
CORRECTS = re.compile(r"(?i)\W*(?:actually|no,|sorry|oops|wait\b|correction|i meant|make (?:it|that)|scratch that)")
TELLS_TIME = re.compile(
    r"\b(?:yesterday|tomorrow|tonight|today|ago|recently|since|the other day|weeks|months|years|(?:19|20)\d\d"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:last|next|this|past) (?:week|month|year|night|morning|spring"
    r"|summer|autumn|fall|winter|mon|tue|wed|thu|fri|sat|sun))"
)
TELLS_NAME = re.compile(r"[a-z] [\"“]?[A-Z][a-z]")
TELLS_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|first|second|third)\b")
