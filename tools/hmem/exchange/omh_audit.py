"""What in an OMH store no model will see, and the secrets in it."""

from collections.abc import Iterator

from ..base.errors import BadInput
from ..hermes.config import PROVIDER
from ..memory.audit.finding import ERROR, NOTE, WARNING, Finding, Place
from ..memory.audit.survey import LONGEST_QUOTE, Survey
from . import omh


def check(survey: Survey) -> Iterator[Finding]:
    if (folder := omh.memory_folder()) is None:
        return
    contents = omh.read(folder)
    for file in contents.unreadable:
        survey.cannot_read(file, BadInput(f"{file} is not an OMH block or record that can be read."))

    def place(item: omh.OmhItem) -> list[Place]:
        return [Place(survey.name(item.file), 1, survey.credentials.mask(item.text)[:LONGEST_QUOTE])]

    # With our provider in Hermes's one slot, OMH's store is only something left behind.
    severity = NOTE if survey.home.config.provider == PROVIDER else WARNING
    for problem in contents.problems():
        yield Finding(problem.kind, severity, problem.message, problem.remedy, place(problem.item))
    for item in contents.items:
        if survey.credentials.sure(item.text):
            remedy = "Store the value with `hmem secret set NAME`, take it out of OMH, and rotate it."
            yield Finding("secret", ERROR, "OMH's store holds a secret value.", remedy, place(item))
