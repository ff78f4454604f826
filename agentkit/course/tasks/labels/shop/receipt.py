"""What the customer is sent after an order."""


def receipt_line(name, category, cents):
    return f"{name} [{category}] {cents / 100:.2f}"
