"""The `default` method correlates patches of how the warmth of a face slopes and bends."""
