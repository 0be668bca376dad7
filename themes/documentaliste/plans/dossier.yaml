description: Gathers a reading list on a subject, from Wikipedia and the web.
kind: tool
slots:
  subject: {type: text, description: the subject of the reading list}
patterns:
  fr: ["[prépare|fais|constitue] [moi] (un dossier [documentaire]|une bibliographie) sur {subject}"]
  en: ["[prepare|make|build] [me] a (reading list|bibliography) (on|about) {subject}"]
keywords: [dossier documentaire, bibliographie, reading list, bibliography]
steps:
  - {id: encyclopedia, tool: search_wikipedia, with: {query: "{subject}"}}
  - {id: web, tool: search_engine, with: {query: "{subject}"}}
  - {id: found, tool: merge_results, with: {searches: ["{encyclopedia.results}", "{web.results}"], limit: 8}}
answer:
  - unless: "{found.results}"
    stop: not_found
    fr: Je n'ai rien trouvé sur « {subject} ».
    en: I found nothing on "{subject}".
  - fr: "À lire sur {subject} :\n\n{found.links}"
    en: "To read on {subject}:\n\n{found.links}"
tests:
  match: [Prépare un dossier documentaire sur les ondes gravitationnelles, Make a reading list on coral reefs]
