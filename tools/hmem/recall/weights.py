"""What each signal adds to a passage's score. Those that count the query's words add up their rarity, as BM25 does."""

# Without a model and with one. Fitted by `python -m bench.recall_fit`, to all kinds of conversation at once.
FITTED = {
    # A person's turn: the words in it, those that it states rather than asks about, and those that it begins with.
    "said": (3.0, 2.25),
    "told": (0.45, 0.55),
    "lead": (1.0, 0.65),
    "changed": (0.1, 0.15),
    # Words in a person's question just before it. Then words that it lacks: in the reply, and in turns close by.
    "asked": (1.65, 1.2),
    "answered": (0.8, 0.4),
    "next_to": (0.95, 0.95),
    "near": (1.65, 1.55),
    "conversation": (1.45, 1.0),
    # The query names who said it.
    "named": (1.05, 1.25),
    "named_first": (1.3, 1.3),
    # It has what the query asks for.
    "gives_time": (1.7, 1.85),
    "gives_name": (1.3, 1.5),
    "gives_number": (1.4, 1.4),
    "number": (0.25, 0.05),
    # It states a rule or a preference, and the query asks for advice.
    "rule": (2.65, 3.05),
    "rule_said": (1.5, 1.1),
    # Its length, and the share of its words that the turns before it did not use.
    "length": (-0.55, -0.55),
    "fresh": (1.0, 1.25),
    # A reply: being one, and when the query asks what the assistant said; its words; those of the message before it.
    "reply": (-0.3, -0.05),
    "reply_asked_for": (0.55, 0.25),
    "replied": (1.55, 1.4),
    "opening": (0.95, 0.6),
    "reply_to": (0.7, 0.65),
    # Any passage, by the period that the query names.
    "in_period": (2.75, 2.8),
    "on_day": (0.95, 1.0),
    "soon_after": (0.7, 0.7),
    # Likeness in meaning, in standard deviations.
    "similar": (0.0, 0.5),
    "similar_before": (0.0, 0.1),
    "reply_similar": (0.0, 0.25),
}
# The data sets have no notes, and hardly a short answer to the assistant's question or the reverse.
CHOSEN = {
    # These put a note a little above a statement with as many of the query's words, and below one with more.
    "noted": 6.5,
    "title": 1.5,
    "note_near": 1.0,
    "note_similar": 1.5,
    "standing": 1.0,
    # Words in the assistant's question just before a short turn, and in the bare question that a reply answers.
    "prompted": 4.0,
    "answers": 2.0,
    # A word that only begins as the query's does. Of two passages that are otherwise alike, the exact one comes first.
    "akin": -0.5,
}
LEXICAL = {name: pair[0] for name, pair in FITTED.items()} | CHOSEN
SEMANTIC = {name: pair[1] for name, pair in FITTED.items()} | CHOSEN
