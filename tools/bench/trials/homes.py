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
