import pytest
from shots_kit import save, take


@pytest.fixture(scope="session")
def three_takes():
    """Cuts at frames 31 and 74, of 110."""
    return take(1, 31) + take(2, 43) + take(3, 36)


@pytest.fixture(scope="session")
def edited(tmp_path_factory, three_takes):
    return save(tmp_path_factory.mktemp("edited") / "edited.mp4", three_takes)
