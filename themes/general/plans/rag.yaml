# The router comes here on evidence from the index, so this plan needs no pattern or example.
description: Answer a question from the documents.
kind: tool
steps:
  - {id: found, tool: rag_search, with: {query: "{question}"}}
  - {id: reply, passages: "{found.passages}"}
