"""The `default` method lays face shapes on each other, and scores the gaps between them."""
