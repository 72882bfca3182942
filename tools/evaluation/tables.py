"""Markdown tables, printed a row at a time because each row can take minutes."""


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def percent(share: float) -> str:
    return f"{100 * share:.1f} %"


def two_digits(ratio: float) -> str:
    return f"{float(f'{ratio:.2g}'):g}"
