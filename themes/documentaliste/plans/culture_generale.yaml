# Left to choose, a small model answers these from memory. This plan looks them up first.
description: Answers a general knowledge question from Wikipedia.
kind: tool
keywords:
  fr: [qui était, qui a écrit, qui a inventé, qui a découvert, en quelle année, où se trouve]
  en: [who was, who wrote, who invented, who discovered, in what year]
examples:
  fr:
    - Qui a construit le canal du Midi ?
    - Qui était Olympe de Gouges ?
    - Qu'est-ce que la tectonique des plaques ?
    - En quelle année a eu lieu la bataille de Marignan ?
    - Quelle est la capitale de la Mongolie ?
    - Où se trouve le lac Titicaca ?
  en:
    - Who invented the printing press?
    - Who was Alan Turing?
    - What is a neutron star?
    - When did the Byzantine Empire fall?
    - What is the longest river in Asia?
    - Where is Angkor Wat?
steps:
  - {id: article, plan: wikipedia}
