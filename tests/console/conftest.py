import re
import shutil

import pytest
from playwright.async_api import async_playwright

from tests.conftest import QUICK
from tests.console.staff import OPERATORS, VIEWERS, administrator
from tests.harness.service import Service

TOKEN = "console-service-token"


@pytest.fixture(scope="session")
async def console_service(provider):
    """With a token set, loopback is not trusted, so a browser gets in by its sign-in alone."""
    settings = {"SERVICE_TOKEN": TOKEN, "TRUSTED_PROXIES": "127.0.0.1", "EXTRA_FIELDS": "policyNo"}
    async with Service(**provider.settings, **QUICK, **settings) as running:
        running.http.headers["Authorization"] = f"Bearer {TOKEN}"
        yield running


@pytest.fixture
def service(console_service, model):
    start = len(console_service.log)
    yield console_service
    written = console_service.log[start:]
    print(written)
    assert not re.search(r" ERROR (?!django.security)", written)


@pytest.fixture(scope="session")
async def admin(console_service):
    async with administrator(console_service) as staff:
        yield staff


@pytest.fixture(scope="session")
async def viewer(admin):
    async with admin.colleague(VIEWERS) as staff:
        yield staff


@pytest.fixture(scope="session")
async def operator(admin):
    async with admin.colleague(OPERATORS) as staff:
        yield staff


@pytest.fixture(scope="module")
async def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=chromium)
        yield launched
        await launched.close()
