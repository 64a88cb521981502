from groundswell.results.words import runs


def test_a_large_standard_error_has_no_exponent():
    assert "1,061 ± 104 " in runs.ensemble("SIS", 100, 2000, 1061, 104.2, None)
