import os
from pathlib import Path

import pytest

from cbm.errors import UserError
from cbm.stored.folder import writing
from tests.running import run_in


@pytest.fixture
def locked(tmp_path, monkeypatch):
    """A folder that may not be written. Its mode alone would not stop root."""
    access = os.access
    monkeypatch.setattr("os.access", lambda path, mode: not mode & os.W_OK and access(path, mode))
    return tmp_path


@pytest.mark.parametrize("where", [[], ["output_dir=runs/new"]])
def test_a_read_only_folder_gets_one_line_before_the_data_are_read(locked, where):
    message = run_in(locked, "check", "dataset=table", "dataset.production=absent.csv", *where, fails=True).err
    assert f"{locked} is read-only" in message and "output_dir" in message and message.count("\n") == 1


def test_so_it_does_from_python(locked):
    with pytest.raises(UserError, match="read-only"), writing(locked / "run"):
        pass


@pytest.mark.parametrize("folder", ["notes.txt", "notes.txt/run"])
def test_a_file_in_the_way_is_named(tmp_path, folder):
    Path(tmp_path, "notes.txt").touch()
    with pytest.raises(UserError, match=r"notes\.txt is a file"), writing(tmp_path / folder):
        pass
