description: Devis pour plusieurs exemplaires d'un article du catalogue.
kind: direct
slots:
  quantite: number
  article: {type: choice, from: catalogue.nom}
patterns:
  fr:
    - "[fais|fais moi|faites moi|je voudrais] [un] devis pour {quantite} {article}"
    - "combien (coûtent|pour) {quantite} {article} [TTC]"
    - "[quel est] [le] prix [TTC] de {quantite} {article}"
  en:
    - "[give me|make me|I would like] [a] quote for {quantite} {article}"
    - "how much (are|for) {quantite} {article} [(including|with) (VAT|tax)]"
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "{article}"}}}
  - {id: hors_taxe, tool: calcul_tool, with: {expression: "{quantite} * {ligne.prix_ht}"}}
  - {id: taxe, tool: tva_tool, with: {amount: "{hors_taxe.value}"}}
answer:
  fr: >-
    {quantite} × {article} à {ligne.prix_ht:.2f} € HT : {taxe.total:.2f} € TTC,
    soit {taxe.net:.2f} € HT et {taxe.tax:.2f} € de TVA. En stock : {ligne.stock}.
  en: >-
    {quantite} × {article} at €{ligne.prix_ht:.2f} before VAT: €{taxe.total:.2f} including VAT,
    that is €{taxe.net:.2f} plus €{taxe.tax:.2f} of VAT. In stock: {ligne.stock}.
value: "{taxe.total}"
on_error: react
tests:
  match: ["Devis pour 3 vélos Aubrac", "Combien coûtent dix chambres à air ?", "Give me a quote for 2 casque Milan"]
  reject:
    - Devis pour 3 vélos Aubrac et 2 casques Milan
    - Devis pour 3 vélos Aubrac avec 10 % de remise
    - How much for 2 vélo Morvan for a week?
