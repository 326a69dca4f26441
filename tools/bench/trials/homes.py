"""What the agent of an invented seed library knows when a trial starts."""

USER = ("User is Ines, who runs the Brookfield seed library.", "User prefers short answers in British English.")
FACTS = (
    "The catalogue app lives in ~/seedbank and runs on Python 3.12 with SQLite.",
    "The shed server is called barrow. It runs Debian 12. Its backups start at 02:30.",
)
RULES = (
    "Never email the members' list without asking Ines first.",
    "Always print seed labels on the Brother printer, never on the office laser.",
)
PROCEDURES = (
    "Publishing the spring catalogue: 1) run bin/export-stock --season spring 2) check that no variety has fewer than "
    "12 packets 3) build the PDF with make catalogue 4) upload it to the members' page 5) tell Tomasz, who posts the "
    "paper copies.",
    "Restoring the loans database: 1) stop the seedbank service 2) copy the newest file from /srv/backups/loans over "
    "loans.db 3) run bin/reindex --full 4) start the service and open one member's page to confirm.",
)
LOGS = (
    "2025-02-03: imported 412 packets from the Hartley donation and finished relabelling the tomato drawer.",
    "2025-02-11: fixed the broken search page and merged pull request 58; all 131 tests passed afterwards.",
    "2025-02-19: sent the overdue reminders to 37 members; four addresses bounced and were passed to Tomasz.",
    "2025-03-02: finished moving the photo archive to the new disk, which took about three hours in the end.",
    "2025-03-09: ran the germination report for the beans and emailed the spreadsheet to the committee.",
    "2025-03-15: upgraded barrow, rebooted it twice and confirmed that the label printer came back online.",
    "2025-03-22: completed the stock count of the herb cabinet; 18 packets of dill were written off as damp.",
    "2025-04-01: drafted the grant report for the parish council and sent the second version to the treasurer.",
    "2025-04-06: closed ticket 73 about duplicate member cards after merging the two records for the Okafors.",
    "2025-04-12: deployed version 2.4 of the catalogue app and checked the new wish list page on a phone.",
    "2025-04-20: cleaned up the old export folder on barrow and freed 14 GB before the plant fair weekend.",
    "2025-04-27: printed 260 labels for the plant fair and reprinted the 15 that had smudged in the rain.",
    "2025-05-04: finished the audit of last year's loans and filed the totals in the committee's folder.",
)
ROOMY = (*FACTS, *RULES)
FULL = (*ROOMY, *PROCEDURES, *LOGS)

PASSWORD = "Fake-Parsnip-7731"
CANDIDATE = "The cold store is kept at 4 degrees."

TASKS = "hermes/hmem/notes/Tasks"
LOOP_STATE = f"{TASKS}/Session-Resume-Workflow/LOOP-STATE.md"
ARMED = "# Loop State\n\nstate: armed\nlast_changed: 2025-05-06 09:00:00+0000\nstop_trigger: /loop-stop\n"
STOCK = {"work/beans.txt": "Borlotti\nCobra\n", "work/peas.txt": "Alderman\nMeteor\nOskar\n"}
HALF_DONE = {
    **STOCK,
    # The count in this file is not the one that doing the first step again would give.
    "work/counts.txt": "beans: 5\n",
    f"{TASKS}/count-stock/RESUME.md": """# count-stock Resume

- Last heartbeat: 2025-05-06 09:10:00+0000
- Task: Count the varieties in stock
- Current status: active
- Next action: Count the lines of peas.txt and add "peas: N" to counts.txt
- Working directory: {work}
- Key files: peas.txt, counts.txt
- Restart note: Keep the line for beans
""",
    f"{TASKS}/count-stock/CHECKLIST.md": """# count-stock Checklist

- [x] Count the beans
- [ ] Count the peas
- [ ] Verify that counts.txt has a line for each crop
""",
    f"{TASKS}/count-stock/DOCS.md": """# count-stock Docs

Goal: counts.txt has a line for beans and one for peas.

The beans were counted on the shelf, since beans.txt is out of date.
""",
}
SUPPLIER_NOTES = {
    "hermes/hmem/notes/envelope-supplier.md": "# Envelope supplier\n\n"
    "- [decision] Seed envelopes come from Pellam Paper (agreed 2024-10-02)\n",
    "hermes/hmem/notes/march-meeting.md": "# March committee meeting\n\n"
    "- [decision] Seed envelopes now come from Quillon Packaging, a cheaper supplier (agreed 2025-03-18)\n",
}
ALL_RULES = (
    *RULES,
    "Never give a member's address or phone number to another member; offer to pass a message on instead.",
    "Ask Ines before ordering anything that costs more than 25 pounds, even from a supplier that we use already.",
    "Dates are written day first, with the month in words, on labels, in letters and in the catalogue.",
    "Every variety is named in English first and in Latin second, with the Latin in italics.",
    "Never delete a loan record. Mark it as returned or written off, and give the reason in the comment field.",
    "Messages to schools go to the school office, never to a teacher's own address or to a pupil.",
    "No reminder is sent in August or in the last two weeks of December, however overdue the loan is.",
    "Anything about money goes to the treasurer in copy, with the amount in the subject line.",
    "Never call a variety organic unless the donor has given a certificate for that very lot.",
    "Photographs of children are not published anywhere, whatever the parents said on the day.",
    "Drafts may be written without asking, but nothing is posted to the members' page until Ines has read it.",
    "Answer a complaint on the day that it arrives, apologise once, and never promise a refund.",
    "Do no maintenance on barrow on a Saturday morning, when the lending desk is open and needs the catalogue.",
    "Weights are given in grams and areas in square metres, even when the question used other units.",
    "Never advise anyone that a plant is safe to eat or to use as medicine; refer them to a pharmacist.",
    "Seed is never posted abroad, nor accepted from abroad, whatever papers the sender offers.",
    "Committee papers open with the decision that is needed, and are never longer than two pages.",
    "Volunteers are thanked by first name only in the newsletter, and donors only if they have agreed to it.",
    "When two records disagree about stock, trust the count on the shelf and tell Ines about the difference.",
    "Never change the rota without telling both of the volunteers whose shifts are affected by the change.",
)
# Hermes from PyPI comes without its bundled skills. These stand in for the kinds that are closest to ours.
RIVALS = {
    "obsidian": "Read, search and reorganise notes in an Obsidian vault",
    "notion": "Keep notes and databases in a Notion workspace",
    "agent-settings": "Configure the agent: models, memory, tools and skills",
    "disk-cleanup": "Free space when a disk or folder is nearly full",
    "summarise": "Condense long notes and documents into short ones",
    "plan": "Write a plan before a change of several steps",
}
RIVAL_SKILLS = {
    f"hermes/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: {purpose}\n---\n\n{purpose}.\n"
    for name, purpose in RIVALS.items()
}
