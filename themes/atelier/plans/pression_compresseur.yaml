description: Pression actuelle du compresseur, lue sur son capteur.
kind: direct
patterns:
  fr:
    - "[quelle est|donne moi|donnez moi] [la] pression [actuelle] [du|dans le] compresseur [maintenant|actuellement|en ce moment]"
    - "à (combien|quelle pression) est le compresseur [maintenant|actuellement|en ce moment]"
  en:
    - "[what is|what's|give me] [the] [current] (compressor|compressor's) pressure [[right] now]"
    - "[what is|what's|give me] [the] [current] pressure (of|in) the compressor [[right] now]"
steps:
  - {id: mesure, tool: capteur, with: {nom: pression}}
answer:
  fr: "Pression du compresseur : {mesure.text}."
  en: "Compressor pressure: {mesure.text}."
value: "{mesure.value}"
tests:
  match: ["Pression du compresseur ?", "Quelle est la pression actuelle du compresseur ?", "What is the compressor pressure?"]
  reject:
    - Quelle est la pression normale du compresseur ?
    - Quelle était la pression du compresseur hier ?
    - Pourquoi la pression du compresseur baisse-t-elle ?
    - What is the maximum pressure of the compressor?
