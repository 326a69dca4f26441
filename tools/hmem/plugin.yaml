name: hmem
version: 2.0.0
description: A guard that keeps memory from filling, Markdown notes and scoped recall, with no key or server
# Without this Hermes loads the folder as a provider only, and providers get no slash commands.
kind: standalone
provides_hooks:
  - pre_gateway_dispatch
  - pre_llm_call
  - transform_llm_output
  - on_session_end
provides_tools:
  - hmem_judge
provides_middleware:
  - tool_execution
  - llm_request
