import pytest
from pricing import discount_percent, order_total


@pytest.mark.parametrize("quantity", [1, 9])
def test_small_orders_get_nothing(quantity):
    assert discount_percent(quantity) == 0


@pytest.mark.parametrize("quantity", [10, 49])
def test_middle_tier(quantity):
    assert discount_percent(quantity) == 5


@pytest.mark.parametrize("quantity", [50, 51])
def test_top_tier(quantity):
    assert discount_percent(quantity) == 10


def test_total_of_nothing():
    assert order_total(250, 0) == 0


def test_total_without_a_discount():
    assert order_total(250, 4) == 1000


def test_total_with_a_discount():
    assert order_total(200, 100) == 18000


def test_total_rounds_down():
    assert order_total(99, 10) == 940


def test_negative_price():
    with pytest.raises(ValueError):
        order_total(-1, 1)


def test_negative_quantity():
    with pytest.raises(ValueError):
        order_total(1, -1)
