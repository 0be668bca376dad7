# The router's reader of spoken arithmetic fills the slots. What it cannot read goes to the agent, with `tools`.
description: Work out an arithmetic calculation.
kind: direct
slots:
  expression: {type: text, description: The calculation in symbols}
  shown: {type: text, optional: true, description: The same as a person reads it}
examples:
  fr:
    - Calcule le produit de 17 et de 23, puis retire le quart
    - Combien font 3 boîtes de 12 œufs plus 2 boîtes de 6 ?
    - J'ai 250 euros, j'en dépense 40 puis 35. Combien me reste-t-il ?
    - On partage une addition de 186 euros entre 6 personnes. Combien chacun paie-t-il ?
    - Un train roule 3 heures à 140 km/h. Quelle distance parcourt-il ?
    - Un prix passe de 80 à 92. De quel pourcentage a-t-il augmenté ?
    - Quelle est la surface d'une pièce de 4,2 m sur 3,5 m ?
    - Léa a 14 billes, Tom en a deux fois plus. Combien en ont-ils en tout ?
    - Additionne 48 et 27 et divise le résultat par le double de 5
    - Avec 15 % de remise sur 3 articles à 19 euros, quel est le total ?
  en:
    - Work out the product of 17 and 23, then take a quarter away
    - How many eggs are in 3 boxes of 12 and 2 boxes of 6?
    - I have 250 dollars and spend 40, then 35. How much is left?
    - Six people split a bill of 186 dollars. How much does each pay?
    - A train runs for 3 hours at 140 km/h. How far does it go?
    - A price goes from 80 to 92. By what percentage did it rise?
    - What is the area of a room 4.2 m by 3.5 m?
    - Lea has 14 marbles and Tom has twice as many. How many do they have in all?
    - Add 48 and 27 and divide the result by double 5
    - With a 15% discount on 3 items at 19 dollars each, what is the total?
steps:
  - {id: result, tool: calcul_tool, with: {expression: "{expression}"}}
answer:
  - {when: "{shown}", fr: "{shown} = {result.value}", en: "{shown} = {result.value}"}
  - {fr: "{expression} = {result.value}", en: "{expression} = {result.value}"}
value: "{result.value}"
tools: [calcul_tool, table_tool, rag_search]
tests:
  match: [2+2, "What is 30% off 279?", Soustrais 85 de 997]
  reject: ["Who invented the calculator?", "Qui a gagné la coupe du monde 1998 ?"]
