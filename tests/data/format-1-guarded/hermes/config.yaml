memory:
  provider: hmem
  user_char_limit: 1500
plugins:
  enabled:
  - hmem
