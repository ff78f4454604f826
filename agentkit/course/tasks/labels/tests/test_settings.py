from shop.settings import setting_line


def test_a_setting_is_readable():
    assert setting_line("opening_hours", "9-5") == "Opening hours: 9-5"


def test_a_hyphen_in_a_setting_stays():
    assert setting_line("e-mail_address", "none") == "E-mail address: none"
