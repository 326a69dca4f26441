name: hmem
version: 1.1.0
description: Approved memory blocks, linked Markdown notes and scoped recall, with no key or server
# Without this Hermes loads the folder as a provider only, and providers get no slash commands.
kind: standalone
provides_hooks:
  - pre_gateway_dispatch
provides_middleware:
  - tool_execution
