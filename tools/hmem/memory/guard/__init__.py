"""The guard on Hermes's memory tool: no save is refused for room, no secret enters, nothing is destroyed."""
