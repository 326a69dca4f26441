- id: skill-lint
  name: skill-lint
  description: Check that Agent Skills will install and load.
  entry: skill-lint
  language: python
  # Deleting or renaming any file can break a skill, so the whole repository is checked.
  pass_filenames: false
  always_run: true
