from shop.menu import menu_line


def test_underscores_become_spaces():
    assert menu_line("gift_cards", 3) == "Gift cards (3)"


def test_hyphens_become_spaces():
    assert menu_line("loose-leaf_tea", 12) == "Loose leaf tea (12)"
