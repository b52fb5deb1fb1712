"""The journal is a hash chain of decisions and events, bounded in size and age."""
