"""hmem import notes, on an OpenClaw workspace."""

from support.homes import holders

DREAM = "## Light Sleep\n<!-- openclaw:dreaming:light:start -->\n- Chaff.\n<!-- openclaw:dreaming:light:end -->\n"
MEMORY = {"MEMORY.md": "Wheat one.", "USER.md": "Wheat two.", "memory/2026-03-02.md": f"Wheat three.\n\n{DREAM}"}
OTHERS = ["SOUL.md", "AGENTS.md", "DREAMS.md", "skills/a/SKILL.md", "memory/dreaming/rem/x.md", "app/node_modules/x.md"]


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_workspace_gives_its_memory_and_names_the_rest(hmem, home, tmp_path):
    result = hmem("import", "notes", fill(tmp_path / "work", MEMORY | dict.fromkeys(OTHERS, "Chaff.")), "--json").json
    assert (len(holders(home / "hmem/notes", "Wheat")), holders(home / "hmem", "Chaff")) == (3, [])
    assert {"skills", "memory/dreaming", "SOUL.md"} < {one["item"] for one in result["skipped"]}


def test_a_vault_keeps_its_own_skills_and_dreams(hmem, home, tmp_path):
    vault = fill(tmp_path / "vault", {"skills/knots.md": "Wheat.", "Dreams.md": "Wheat.", "node_modules/x.md": "Chaff"})
    hmem("import", "notes", vault)
    assert (len(holders(home / "hmem/notes", "Wheat")), holders(home / "hmem", "Chaff")) == (2, [])
