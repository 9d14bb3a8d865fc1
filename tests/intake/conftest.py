import pytest

from tests.intake.caller import Caller


@pytest.fixture
def caller(basic_service, session):
    """A call to a service with no model."""
    return Caller(basic_service, session)


@pytest.fixture
def assisted(service, session):
    """A call to a service that uses `model`."""
    return Caller(service, session)
