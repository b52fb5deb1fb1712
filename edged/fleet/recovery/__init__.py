"""How a hub that was restored from a backup learns from its gates what it has lost."""
