# The catalogue is in French, so the look-up that needs no plan does not know "the Aubrac bike".
description: Prix d'un vélo du catalogue, désigné par son modèle.
kind: direct
slots:
  modele: {type: text, description: "The model's name, such as Aubrac"}
patterns:
  fr:
    - "[quel est] [le] prix du modèle {modele}"
    - "combien coûte le modèle {modele}"
  en:
    - "[what is|what's] [the] price of (the|a|an) {modele} (bike|bicycle) [(including|with) (VAT|tax)]"
    - "how much is (the|a|an) {modele} (bike|bicycle) [(including|with) (VAT|tax)]"
    - "how much does (the|a|an) {modele} (bike|bicycle) cost [(including|with) (VAT|tax)]"
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "vélo {modele}"}}}
  - {id: taxe, tool: tva_tool, with: {amount: "{ligne.prix_ht}"}}
answer:
  fr: "{ligne.nom} : {taxe.total:.2f} € TTC, soit {taxe.net:.2f} € HT."
  en: "{ligne.nom}: €{taxe.total:.2f} including VAT, €{taxe.net:.2f} before VAT."
value: "{taxe.total}"
on_error: react
tests:
  match: ["How much is the Aubrac bike?", "What is the price of the Cévennes bike including VAT?", "Prix du modèle Morvan ?"]
  reject: ["How much is the Aubrac bike to rent?", "How much is the deposit for a cargo bike?"]
