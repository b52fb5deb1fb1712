"""The ways to compare features, which methods share."""
