description: Answers from Wikipedia, in French or English.
kind: tool
slots:
  subject: {type: text, description: the subject to look up}
patterns:
  fr:
    - "(cherche|recherche) {subject} (sur|dans) Wikipédia"
    - "(cherche|recherche) (sur|dans) Wikipédia {subject}"
    - "que dit Wikipédia (de|d'|du|des|sur) {subject}"
  en:
    - "(look up|search for|find) {subject} (on|in) Wikipedia"
    - "search Wikipedia for {subject}"
    - "what does Wikipedia say (about|of|on) {subject}"
keywords: [wikipedia]
examples:
  fr: ["D'après Wikipédia, qui a construit le canal du Midi ?", Résume l'article Wikipédia sur la photosynthèse]
  en: ["According to Wikipedia, when was the metre defined?", Summarise the Wikipedia article on tides]
steps:
  - {id: search, tool: search_wikipedia, with: {query: "{subject}"}}
  - {id: found, tool: merge_results, with: {searches: ["{search.results}"], limit: 2}}
  - id: summary
    when: "{found.results}"
    prompt: |-
      Wikipedia:
      {found.digest}
      Question: {question}
      Answer from this text only, in at most two sentences, in {language}. If it does not hold the answer, say so.
answer:
  - unless: "{found.results}"
    stop: not_found
    fr: Wikipédia n'a aucun article sur « {subject} ».
    en: Wikipedia has no article on "{subject}".
  - fr: "{summary.text}\n\nSources (Wikipédia, CC BY-SA) :\n{found.links}"
    en: "{summary.text}\n\nSources (Wikipedia, CC BY-SA):\n{found.links}"
tests:
  match: ["Que dit Wikipédia de Marie Curie ?", Search Wikipedia for Ada Lovelace]
  reject: ["Salut !"]
