"""The verb that shows what is known."""

from ...conversation import showing
from .call import SlashCall, fitted


def show(request: SlashCall) -> str:
    return fitted(list(showing.show(request.notebook, request.words).lines()))
