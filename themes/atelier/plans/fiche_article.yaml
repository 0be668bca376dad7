description: Fiche d'un article du catalogue, avec son prix, son poids et son stock.
kind: direct
slots:
  article: {type: choice, from: catalogue.nom}
patterns:
  fr:
    - "[montre moi|montrez moi|donne moi|donnez moi] [la] fiche (du|de la|de l'|des) {article}"
    - "(le|la|l'|les) {article} (est il|est elle|sont ils|sont elles) (disponible|disponibles|en stock)"
    - "avez vous (le|la|l'|les|un|une|des) {article} en stock"
  en:
    - "[show me|give me] [the] (details|catalogue entry) (of|for) [the] {article}"
    - "is [the] {article} (available|in stock)"
    - "do you have [the|a] {article} in stock"
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "{article}"}}}
answer:
  - when: "{ligne.stock}"
    fr: "{article} (réf. {ligne.reference}) : {ligne.stock} en stock, {ligne.prix_ht:.2f} € HT, {ligne.poids_kg} kg."
    en: "{article} (ref. {ligne.reference}): {ligne.stock} in stock, €{ligne.prix_ht:.2f} before VAT, {ligne.poids_kg} kg."
  - fr: "{article} (réf. {ligne.reference}) : pas en stock, {ligne.prix_ht:.2f} € HT, {ligne.poids_kg} kg."
    en: "{article} (ref. {ligne.reference}): out of stock, €{ligne.prix_ht:.2f} before VAT, {ligne.poids_kg} kg."
on_error: react
tests:
  match:
    - Fiche du vélo Vercors
    - Le vélo Armorique est-il disponible ?
    - Is the casque Milan in stock?
  reject:
    - Le vélo Morvan est-il disponible à la location ?
    - Quand le vélo Armorique sera-t-il en stock ?
    - Is the vélo Aubrac available in red?
