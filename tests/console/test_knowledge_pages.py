import aiohttp
import pytest

from tests.harness.model import calls, says

pytestmark = pytest.mark.storage
DOCUMENTS, SEARCH = "/admin/knowledge/document/", "/admin/knowledge/search/"
QUESTIONS = "/admin/knowledge/unansweredquestion/"


async def found(service, query):
    return [hit["title"] for hit in (await service.post("/knowledge/search", query=query))["results"]]


def id_of(service, table, column, value):
    return service.query(f"SELECT id FROM knowledge_{table} WHERE {column} = ?", value)[0]["id"]


async def test_a_document_is_added_changed_and_deleted_and_each_shows_in_the_next_search(service, operator):
    await operator.post(f"{DOCUMENTS}add/", title="宠物", content="家里有猫狗，\r\n请提前说明。")
    path = f"{DOCUMENTS}{id_of(service, 'document', 'title', '宠物')}"
    assert await found(service, "猫狗") == ["宠物"]
    assert service.query("SELECT content FROM knowledge_document WHERE title = '宠物'") == [
        {"content": "家里有猫狗，\n请提前说明。"}
    ]
    await operator.post(f"{path}/change/", title="宠物", content="鹦鹉须关在笼子里。")
    assert (await found(service, "猫狗"), await found(service, "鹦鹉")) == ([], ["宠物"])
    await operator.post(f"{path}/delete/", post="yes")
    assert await found(service, "鹦鹉") == []


async def test_a_synonym_changes_the_search_and_the_page_says_why(service, operator):
    await operator.post(f"{DOCUMENTS}add/", title="冰箱", content="冰箱除霜另行计价。")
    assert "Nothing is relevant enough" in await operator.get(SEARCH, q="雪柜")
    await operator.post("/admin/knowledge/synonym/add/", term="冰箱", variants="雪柜")
    page = await operator.get(SEARCH, q="雪柜")
    assert all(shown in page for shown in ("Given to the assistant", "雪柜 → 冰箱", "冰箱 +"))
    assert "already exists" in await operator.post("/admin/knowledge/synonym/add/", term="冰箱", variants="冷柜")
    row = id_of(service, "synonym", "term", "冰箱")
    await operator.post("/admin/knowledge/synonym/", action="delete_selected", _selected_action=row, post="yes")
    assert await found(service, "雪柜") == []


async def test_an_upload_names_the_file_it_cannot_read_and_loads_the_rest(service, operator):
    form = aiohttp.FormData(quote_fields=False)
    form.add_field("files", b"not a PDF", filename="broken.pdf")
    form.add_field("files", "问题,答案\n地毯怎么洗,地毯按平方米收费\n".encode("gbk"), filename="问答.csv")
    page = await operator.post(f"{DOCUMENTS}upload/", form)
    assert "“broken.pdf” was not loaded" in page
    assert "“问答.csv”: 1 document loaded" in page
    assert await found(service, "地毯") == ["地毯怎么洗"]


async def test_writing_the_answer_resolves_an_unanswered_question(service, model, operator, viewer, session):
    model.will(calls(("search_knowledge", {"query": "钢琴搬运"})), says("没有查到。"))
    await service.ask(session, "能搬钢琴吗")
    row = id_of(service, "unansweredquestion", "question", "钢琴搬运")
    assert f"answers={row}" in await operator.get(QUESTIONS, resolved__exact=0)
    assert f"answers={row}" not in await viewer.get(QUESTIONS)
    await operator.post(f"{DOCUMENTS}add/?answers={row}", title="钢琴搬运", content="暂不提供。")
    assert f"answers={row}" in await operator.get(QUESTIONS, resolved__exact=1)
    await operator.post(QUESTIONS, action="reopen", _selected_action=row)
    assert f"answers={row}" in await operator.get(QUESTIONS, resolved__exact=0)


async def test_a_viewer_reads_the_knowledge_base_and_cannot_change_it(service, viewer):
    assert [(await viewer.get(path)).status for path in (DOCUMENTS, SEARCH, QUESTIONS)] == [200, 200, 200]
    for path in (f"{DOCUMENTS}add/", f"{DOCUMENTS}upload/", "/admin/knowledge/synonym/add/"):
        assert (await viewer.post(path, title="a", content="b", term="a", variants="b")).status == 403
