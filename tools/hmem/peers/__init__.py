"""Other tools' stores: reading them, and bringing their content over."""
