"""What staff see when a page cannot be shown, and the account pages' guards."""

import html
import re

import pytest

from tests.console.staff import SESSIONS, VIEWERS, administrator, visitor
from tests.harness.service import Service

pytestmark = pytest.mark.storage
DOCUMENTS, ACCOUNTS = "/admin/knowledge/document/", "/admin/auth/user/"


async def test_a_missing_or_forbidden_page_keeps_the_menu_and_logs_no_traceback(service, viewer):
    start = len(service.log)
    for path, status, words in (("/admin/nothing/", 404, "Not found"), ("/admin/playground/", 403, "No permission")):
        page = await viewer.get(path)
        assert (page.status, words in page, 'class="menu"' in page) == (status, True, True)
    assert "Traceback" not in service.log[start:]


async def test_odd_input_to_any_list_is_refused_in_words(service, admin):
    pages = [
        await admin.get(SESSIONS, q="a\0"),
        await admin.get("/admin/knowledge/synonym/", id__in="9" * 30),
        await admin.get(DOCUMENTS, category="\0"),
        await admin.get(f"{DOCUMENTS}%00/change/"),
        await admin.post(DOCUMENTS, action="delete_selected", _selected_action="\0"),
        await admin.post(SESSIONS, action="clear_selected", _selected_action="²"),
        await admin.post("/admin/auth/group/", action="delete_selected", _selected_action="x"),
    ]
    assert [(page.status, "Request refused" in page) for page in pages] == [(400, True)] * len(pages)


async def test_each_filter_that_a_list_offers_works_and_so_does_a_search_of_many_words(service, admin):
    await service.post("/knowledge/documents", title="筛选", content="筛选", category="甲 & 乙")
    for path in (DOCUMENTS, ACCOUNTS, "/admin/knowledge/unansweredquestion/"):
        offered = re.findall(r'<li[^>]*>\s*<a href="(\?[^"]+)"', (await admin.get(path)).text)
        assert offered
        for query in [*map(html.unescape, offered), "?q=" + "a+" * 1500]:
            page = await admin.get(path + query)
            assert (page.status, "not filtered" in page) == (200, False), query


async def test_an_unknown_host_and_a_stale_form_say_what_to_do(service):
    async with visitor(service, **{"Host": "console.example", "Accept-Language": "zh-CN"}) as staff:
        assert "加入 ALLOWED_HOSTS" in await staff.get("/admin/login/")
    async with visitor(service) as staff, staff.http.post(f"{service.url}/admin/login/") as response:
        assert (response.status, "reload the page" in await response.text()) == (403, True)


async def test_a_failing_database_gets_a_page_and_no_exceptions_text():
    async with Service() as service, administrator(service) as admin:
        service.query("DROP TABLE console_tally")
        page = await admin.get("/admin/")
    assert (page.status, "check the database" in page, "console_tally" in page) == (500, True, False)


async def test_an_administrator_can_disable_a_colleague_but_not_themselves_and_deletes_nobody(service, admin):
    async with admin.colleague(VIEWERS) as colleague:
        own, *_others, theirs = service.query("SELECT id, username FROM auth_user ORDER BY id")
        for account in (own, theirs):
            saved = await admin.post(f"{ACCOUNTS}{account['id']}/change/", username=account["username"])
            assert "was changed successfully" in saved
        assert (await colleague.get(SESSIONS)).path == "/admin/login/"
    assert (await admin.get(ACCOUNTS)).path == ACCOUNTS
    assert (await admin.post(f"{ACCOUNTS}{theirs['id']}/delete/", post="yes")).status == 403


async def test_a_group_is_made_from_permissions_in_plain_words(service, admin):
    assert "Session: may reveal sensitive values" in await admin.get("/admin/auth/group/add/")
    [permission] = service.query("SELECT id FROM auth_permission WHERE codename = 'view_document'")
    await admin.post("/admin/auth/group/add/", name="Readers", permissions=permission["id"])
    async with admin.colleague("Readers") as reader:
        assert [(await reader.get(path)).status for path in (DOCUMENTS, SESSIONS)] == [200, 403]
    [group] = service.query("SELECT id FROM auth_group WHERE name = 'Readers'")
    assert "deleted successfully" in await admin.post(f"/admin/auth/group/{group['id']}/delete/", post="yes")
