import json
import tarfile
from pathlib import Path

import pytest

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


def commands_of(archive):
    with tarfile.open(archive) as packed:
        return json.load(packed.extractfile("commands.json"))


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        cases = [(archive, name) for archive in ARCHIVES for name in commands_of(archive)["runs"]]
        metafunc.parametrize(("archive", "name"), cases, ids=[f"{path.name[:-7]} {name}" for path, name in cases])
    elif "archive" in metafunc.fixturenames:
        metafunc.parametrize("archive", ARCHIVES, ids=[path.name[:-7] for path in ARCHIVES])


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folders = {}

    def unpack(archive):
        if archive not in folders:
            folders[archive] = tmp_path_factory.mktemp("frozen")
            with tarfile.open(archive) as packed:
                packed.extractall(folders[archive], filter="data")
        return folders[archive]

    return unpack


@pytest.fixture
def frozen(archive, unpacked, monkeypatch):
    """The archive's commands, with its folder as the working one."""
    monkeypatch.chdir(unpacked(archive))
    monkeypatch.setattr("cbm.report.html.sections_of", lambda result: [])
    return json.loads(Path("commands.json").read_text())
