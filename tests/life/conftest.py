import pytest

from cbm.life import LifeModel


@pytest.fixture(scope="session")
def model():
    return LifeModel.pretrained()
