"""The verb by which a chat stores a secret, or says that a value is none. The model sees neither."""

from ...base.errors import BadInput, Refused
from ...conversation.identity import is_owner
from ...hermes import envfile
from ...memory.guard import withheld
from ...store import declaring
from .call import SlashCall, fitted

USAGE = "/hmem secret keep NAME puts a value in the env file, and /hmem secret allow NAME says that it is no secret."
BY_HAND = "To store another: /hmem secret keep HMEM_<SUBJECT>_VALUE followed by the value. The model does not see that."


def decide(request: SlashCall) -> str:
    store, audience = request.notebook.at(None).store, request.notebook.viewer.audience
    if not is_owner(store.home, request.caller):
        raise Refused("Only the owner of this Hermes profile can do that.")
    held = {one.name: one for one in withheld.listed(store.home) if one.audience == audience}
    action, name, value = [*request.words.split(None, 2), "", "", ""][:3]
    if action not in ("keep", "allow") or not name:
        lines = [f"{one.name}: the value after {one.after!r}" for one in held.values()]
        return "\n\n".join([fitted(lines or ["No value waits for your word."]), USAGE, BY_HAND])
    name = name.strip("${}`.")
    if action == "allow":
        text = held[name].secret.value if name in held else request.words.removeprefix(action)
        done = declaring.allow(store, text, is_value=name in held)
        withheld.release(store.home, name)
        return "It is no longer taken for a secret." + (
            f" /hmem undo {done.change} takes that back." if done.change else ""
        )
    # Neither error repeats what was typed, which may be the value.
    if not envfile.GENERATED.fullmatch(name):
        raise BadInput("Nothing was stored. Give a name such as HMEM_NAS_VALUE first.")
    if not (value or name in held):
        raise BadInput(f"No value waits under that name; Hermes may have restarted. {BY_HAND}")
    if envfile.read(store.home).get(name, "") not in ("", value := value or held[name].secret.value):
        raise Refused(f"{name} already has another value. Choose another name. {BY_HAND}")
    still_in = declaring.set_secret(store, name, value).purged.still_in
    withheld.release(store.home, name)
    told = f"{name} is in the env file, and the agent can use it once Hermes has restarted."
    left = [f"{path} still holds a secret value." for path in still_in if request.notebook.viewer.is_owner]
    return fitted(
        [told, "The chat still shows the value: delete that message, and change the secret if you can.", *left]
    )
