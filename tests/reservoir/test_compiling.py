from cbm.reservoir.coal.compiling import compiled


def double(value):
    return 2 * value


def test_code_is_cached_where_it_can_be():
    assert compiled(double).stats.cache_path


def test_code_runs_with_nowhere_to_cache_it(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    with monkeypatch.context() as patch:
        patch.setattr("tempfile.TemporaryFile", refuse)  # how numba tries a folder
        function = compiled(double)
    assert function.stats.cache_path is None and function(2) == 4
