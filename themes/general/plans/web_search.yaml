description: Searches the web for recent or outside facts, and summarises them with links.
kind: tool
# Each names the act of searching: "sur internet" alone would also take "Peut-on commander sur internet ?".
keywords:
  fr: [cherche sur le web, cherche sur internet, recherche sur le web, recherche sur internet, recherche web]
  en: [search the web, search the internet, search online, web search]
examples:
  fr:
    - Cherche sur le web les nouvelles règles du bonus vélo
    - Fais une recherche sur internet à propos des batteries au sodium
    - Que dit le web de la grève de demain ?
    - Trouve en ligne les dernières actualités sur le télescope Euclid
  en:
    - Search the web for the latest news on heat pumps
    - Look up online who won yesterday's stage
    - What does the internet say about solid-state batteries?
    - Find recent articles online about the new rail timetable
steps:
  - id: angles
    prompt: |-
      Question: {question}
      Write three different search engine queries for it, a few keywords each, in {language}, as JSON.
    schema:
      type: object
      properties:
        # Plain words: left free, a small model writes JSON inside each query.
        queries: {type: array, items: {type: string, pattern: '^[^"{\\][^"\\]{0,100}$'}, minItems: 3, maxItems: 3}
      required: [queries]
  - {id: searches, for_each: "{angles.queries}", may_fail: true, tool: search_engine, with: {query: "{item}"}}
  - {id: found, tool: merge_results, with: {searches: "{searches.*.results}"}}
  - id: summary
    when: "{found.results}"
    prompt: |-
      Search results:
      {found.digest}
      Question: {question}
      Answer from these results only, in at most three Markdown bullet points, in {language}.
answer:
  - unless: "{found.results}"
    stop: not_found
    fr: La recherche sur le web n'a donné aucun résultat.
    en: The web search gave no result.
  - fr: "{summary.text}\n\nSources :\n{found.links}"
    en: "{summary.text}\n\nSources:\n{found.links}"
as_tool: true
tests:
  match: [Cherche sur le web les horaires de la marée à Brest, Search the web for reviews of cargo bikes]
  reject: ["Salut !", "Peut-on commander sur internet ?", "Can I book on the web?"]
