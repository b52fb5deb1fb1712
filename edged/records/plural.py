"""A count with its noun."""


def count_people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def count_new_samples(count: int) -> str:
    return f"{count} new sample{'s' * (count != 1)}"
