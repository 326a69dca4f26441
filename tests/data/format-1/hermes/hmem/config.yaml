projects:
  research:
    id: research
