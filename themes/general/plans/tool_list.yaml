description: List the tools that the assistant has.
kind: direct
patterns:
  fr:
    - "(quels|de quels) (outils|outils et fonctions) (as-tu|avez-vous|disposes-tu|disposez-vous|[est-ce que] (tu as|vous avez|tu disposes|vous disposez)) [à (ta|votre) disposition|à disposition|de disponible[s]]"
    - "quels outils (sont disponibles|(peux-tu|pouvez-vous|sais-tu) utiliser|utilises-tu|utilisez-vous)"
    - "quelles fonctions [et quels outils [de (requête|recherche)]] (as-tu|avez-vous|sont disponibles) [à (ta|votre) disposition]"
    - "[quels sont|c'est quoi|liste[-moi]|lister|montre[-moi]|affiche|[la] liste de] [tous] (tes|vos) outils [disponibles]"
    - "(quels sont les|liste[-moi] les|[la] liste des) outils (disponibles|à (ta|votre) disposition|dont (tu disposes|vous disposez))"
    - "[la] liste des outils"
    - "(tu as|vous avez) quels outils"
    - "(que (sais-tu|savez-vous|peux-tu|pouvez-vous)|qu'est-ce que (tu (sais|peux)|vous (savez|pouvez))) faire"
  en:
    - "(what|which) [kind[s] of] [function|query] tool[s] [(and|or) [function|query] tool[s]] (do you have [available|access to|at your disposal]|have you got|can you (use|call)|do you use|are available [to you])"
    - "(what|which) functions [(and|or) [query] tools] (do you have [available]|can you (use|call)|are available)"
    - "[what are|list|show] [all] [of] your [available] tools"
    - "(what are|list|show) [all] [the] (available tools|tools (available|[that] you (have|can use)))"
    - "list [the] tools"
    - "what can you do"
answer:
  fr: "Voici mes outils.\n\n{tools}"
  en: "These are my tools.\n\n{tools}"
tests:
  match:
    - What function tools and query tool do you have available?
    - What tools do you have?
    - Quels outils as-tu à ta disposition ?
    - Quels sont tes outils ?
  reject: ["What tools do I need to change a tyre?", "Quels outils faut-il pour régler un dérailleur ?"]
