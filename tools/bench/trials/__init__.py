"""Skill trials: what an agent does to a home after it has read the skills. See references/maintainers/trials.md."""
