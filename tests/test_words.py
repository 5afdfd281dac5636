from cbm.words import counted


def test_only_one_is_singular():
    assert [counted(count, "well") for count in (0, 1, 1200)] == ["0 wells", "1 well", "1,200 wells"]
