"""One package a trait; its methods are the rows of its `SPEC`."""
