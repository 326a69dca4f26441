"""What memory does around a conversation: who is talking, what goes into the prompt, and what is kept."""
