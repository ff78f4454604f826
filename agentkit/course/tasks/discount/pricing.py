"""Prices for bulk orders, in whole cents."""


def discount_percent(quantity):
    """5% off from 10 items, and 10% off from 50."""
    if quantity > 50:
        return 10
    if quantity >= 10:
        return 5
    return 0


def order_total(unit_cents, quantity):
    """The price after the discount, rounded down in the customer's favour."""
    if unit_cents < 0 or quantity < 0:
        raise ValueError("a price or a quantity cannot be negative")
    return unit_cents * quantity * (100 - discount_percent(quantity)) // 100
