description: Lists scientific papers from arXiv.
kind: tool
keywords: [arxiv, preprints, prépublications]
examples:
  fr:
    - Trouve des articles scientifiques sur la quantification des modèles de langue
    - Quelles publications de recherche récentes traitent des exoplanètes ?
  en:
    - Find research papers on graph neural networks
    - What are the latest scientific papers about quantum error correction?
steps:
  - id: terms
    prompt: |-
      Question: {question}
      Give its scientific subject as two or three English keywords, and whether it asks for recent work, as JSON.
    schema:
      type: object
      properties: {keywords: {type: string, minLength: 1, maxLength: 60}, recent: {type: boolean}}
      required: [keywords, recent]
  - {id: search, tool: search_arxiv, with: {query: "{terms.keywords}", newest: "{terms.recent}"}}
  - {id: found, tool: merge_results, with: {searches: ["{search.results}"]}}
answer:
  - unless: "{found.results}"
    stop: not_found
    fr: arXiv n'a aucun article pour « {terms.keywords} ».
    en: arXiv has no paper for "{terms.keywords}".
  - fr: "Sur arXiv, pour « {terms.keywords} » :\n\n{found.links}"
    en: "On arXiv, for \"{terms.keywords}\":\n\n{found.links}"
tests:
  match: [Cherche sur arXiv des articles sur les trous noirs, Any arXiv papers on speculative decoding?]
  reject: ["Salut !"]
