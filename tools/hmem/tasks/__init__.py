"""Task notes, and the scheduled jobs that keep a task moving."""
