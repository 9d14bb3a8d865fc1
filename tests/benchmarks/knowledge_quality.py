"""Measure how often search finds the right document, through the routes of a fresh server.

    python -m tests.benchmarks.knowledge_quality DOCUMENTS.jsonl QUESTIONS.jsonl...
    python -m tests.benchmarks.knowledge_quality CMRC2018.json

A document is {"id", "title", "content"}. A question is {"question", "doc"}, with a null doc where nothing answers it.
"""

import argparse
import asyncio
import json
import os
from pathlib import Path

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.harness.settings"  # the harness imports code that reads settings

from tests.harness.service import Service


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def read_set(path):
    """The documents in a file, and its questions if it has any."""
    if path.suffix == ".jsonl":
        return read_lines(path), []
    articles = json.loads(path.read_text("utf-8"))
    documents = [{"id": a["context_id"], "title": a["title"], "content": a["context_text"]} for a in articles]
    return documents, [{"question": q["query_text"], "doc": a["context_id"]} for a in articles for q in a["qas"]]


async def score(service, ids, questions):
    ranks, refusals = [], []
    for question in questions:
        results = (await service.post("/knowledge/search", query=question["question"]))["results"]
        found = [ids[hit["parent_doc_id"]] for hit in results]
        if question["doc"] is None:
            refusals.append(not found)
        else:
            ranks.append(found.index(question["doc"]) + 1 if question["doc"] in found else None)
    first, any_of_three = ranks.count(1) / len(ranks), 1 - ranks.count(None) / len(ranks)
    return (
        f"recall@1 {first:.3f}, recall@3 {any_of_three:.3f} on {len(ranks)} questions; "
        f"no result for {sum(refusals)} of {len(refusals)} unanswerable"
    )


async def main(options):
    documents, own_questions = read_set(options.documents)
    sets = {path.name: read_lines(path) for path in options.questions} or {options.documents.name: own_questions}
    settings = {}
    if options.embeddings:
        settings = dict(zip(("EMBEDDING_API_BASE", "EMBEDDING_MODEL"), options.embeddings, strict=True))
    async with Service(**settings) as service:
        ids = {}
        for document in documents:
            stored = await service.post("/knowledge/documents", title=document["title"], content=document["content"])
            ids[stored["parent_doc_id"]] = document["id"]
        for name, questions in sets.items():
            print(f"{name}, default synonyms: {await score(service, ids, questions)}")
        service.query("DELETE FROM knowledge_synonym")
        service.query("UPDATE knowledge_revision SET number = number + 1")
        for name, questions in sets.items():
            print(f"{name}, no synonyms: {await score(service, ids, questions)}")
        if "endpoint failed" in service.log:
            raise SystemExit(f"These figures are partly without embeddings:\n{service.log[-1000:]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("documents", type=Path)
    parser.add_argument("questions", type=Path, nargs="*")
    parser.add_argument("--embeddings", nargs=2, metavar=("API_BASE", "MODEL"))
    asyncio.run(main(parser.parse_args()))
