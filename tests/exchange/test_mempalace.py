"""hmem import mempalace, on palaces that the real package wrote."""

import pytest

from support.hermes import tool_environment
from support.homes import files_under, holders
from support.peers import run_tool

SECRET = "Tall-Heron-4471"
STEPS = "".join(f"Step {number} of the rollout checks shard {number * 7}. " for number in range(60))
# MemPalace cuts at 800 characters, which here is the middle of the password.
LONG = f"{STEPS[:771]} The NAS password is {SECRET} for now. {STEPS[771:]}".strip()
GUIDE = "\n\n".join(
    f"Section {number}: the boiler's valve {number} opens at {number + 40} degrees." for number in range(50)
)
CHAT = f"""> Which port does staging use?
It listens on 5433.

> How do we roll out?
{STEPS.strip()}

> And backups?
They run nightly at two."""
SCRIPT = """
import hashlib, http.server, json, os, pathlib, sys, threading

class Embeddings(http.server.BaseHTTPRequestHandler):
    # The importer reads no vector, so these stand in for a model.
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        vectors = [[byte - 127.5 for byte in hashlib.sha256(text.encode()).digest()] for text in texts]
        self.send_response(200)
        self.end_headers()
        data = [{"index": at, "embedding": vector} for at, vector in enumerate(vectors)]
        self.wfile.write(json.dumps({"data": data}).encode())

server = http.server.HTTPServer(("127.0.0.1", 0), Embeddings)
threading.Thread(target=server.serve_forever, daemon=True).start()
os.environ["MEMPALACE_EMBEDDING_API_URL"] = f"http://127.0.0.1:{server.server_port}"
long, sys.argv[1:] = sys.argv[1], []

from mempalace import convo_miner, mcp_server, miner

palace = os.environ["MEMPALACE_PALACE_PATH"]
miner.mine("house", palace, wing_override="house")
convo_miner.mine_convos("chats", palace, wing="chats")

def call(tool, **arguments):
    request = {"id": 1, "method": "tools/call", "params": {"name": f"mempalace_{tool}", "arguments": arguments}}
    return json.loads(mcp_server.handle_request(request)["result"]["content"][0]["text"])

results = [
    call("add_drawer", wing="garden", room="birds", content="Herons nest by the weir. 苍鹭在堰边筑巢。"),
    call("add_drawer", wing="ops", room="rollout", content=long),
    call("diary_write", agent_name="hermes", entry="Ann prefers short answers.", topic="people"),
    call("kg_add", subject="Ann Lee", predicate="works on", object="Billing", valid_from="2025-01-01"),
    call("kg_add", subject="Ann Lee", predicate="lives in", object="Leeds"),
    call("kg_invalidate", subject="Ann Lee", predicate="lives in", object="Leeds", ended="2025-06-01"),
    dropped := call("add_drawer", wing="garden", room="birds", content="Swans were seen, which was a mistake."),
    call("delete_drawer", drawer_id=dropped["drawer_id"]),
]
pathlib.Path("result.json").write_text(json.dumps(results))
"""


@pytest.fixture(scope="module", params=["chroma", "sqlite_exact"])
def settings(request, tmp_path_factory):
    """MemPalace's folder, with a palace in it."""
    user = tmp_path_factory.mktemp("mempalace")
    given = {
        "house/guide.md": GUIDE,
        "chats/may.txt": CHAT,
        "chats/empty.txt": "",
        ".mempalace/identity.txt": "I am Atlas.",
    }
    for name, text in given.items():
        (user / name).parent.mkdir(exist_ok=True)
        (user / name).write_text(text, "utf-8")
    chosen = {
        "BACKEND": request.param,
        "PALACE_PATH": str(user / ".mempalace" / "palace"),
        "EMBEDDING_MODEL": "openai-compat",
        "EMBEDDING_API_MODEL": "hashes",
    }
    environment = tool_environment("mempalace", "mempalace==3.11.0", "tokenizers<1")
    results = run_tool(environment, SCRIPT, user, LONG, **{f"MEMPALACE_{key}": value for key, value in chosen.items()})
    assert all(result["success"] for result in results), results
    assert results[1]["chunks"] > 1
    return user / ".mempalace"


@pytest.mark.host
def test_every_text_comes_over_whole_and_once(settings, hmem, home):
    before = files_under(settings)
    first = hmem("import", "mempalace", settings, "--json").json
    notes = {note["path"]: note for note in hmem("recent", "--json").json["notes"]}
    texts = {path.split("/")[1]: hmem("read", path, "--json").json["text"] for path in notes}
    assert texts.pop("chats").split() == CHAT.split()
    assert texts == {
        "garden": "Herons nest by the weir. 苍鹭在堰边筑巢。",
        "ops": LONG.replace(SECRET, "[secret]"),
        "wing-hermes": "Ann prefers short answers.",
        "house": GUIDE,
        "graph": "- works_on [[Billing]] (since 2025-01-01)\n- lives_in [[Leeds]] (until 2025-06-01)",
        "identity.md": "I am Atlas.",
    }
    assert first["imported"] == len(notes) == 7
    reasons = {item["reason"] for item in first["skipped"]}
    assert reasons == {"MemPalace derives it from the drawers", "it only marks a file as mined"}
    assert len(first["warnings"]) == 1
    assert not holders(home, SECRET[:6])
    assert hmem("search", "苍鹭", "--json").json["hits"][0]["path"].startswith("mempalace/garden/birds/")

    again = hmem("import", "mempalace", settings / "palace", "--json").json
    assert (again["imported"], again["change"], len(again["skipped"])) == (0, None, len(first["skipped"]) + 7)
    assert files_under(settings) == before
    assert hmem("undo").code == 0
    assert hmem("recent", "--json").json["notes"] == []


@pytest.mark.parametrize(
    ("file", "cause"),
    [("chroma.sqlite3", "cannot be read"), ("mempalace.db", "not supported"), ("other", "Give the palace's folder")],
)
def test_what_is_no_palace_is_named(hmem, tmp_path, file, cause):
    (tmp_path / file).write_text("Not a database, though long enough to have a header. " * 9)
    result = hmem("import", "mempalace", tmp_path)
    assert result.code == 2
    assert cause in result.stderr
