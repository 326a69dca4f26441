"""A linter for Agent Skills: if it passes, the skill installs. Use the `skill-lint` command, or `api.lint`."""
