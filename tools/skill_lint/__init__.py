"""A linter for Agent Skills: if it passes, the skill installs. The public surface is the `skill-lint` command."""
