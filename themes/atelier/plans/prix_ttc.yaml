description: Prix TTC d'un article du catalogue.
kind: direct
slots:
  article: {type: choice, from: catalogue.nom}
patterns:
  fr:
    - "[quel est|donne moi|donnez moi] [le] prix (TTC|toutes taxes comprises) (du|de la|de l'|des|d'un|d'une) {article}"
    - "[quel est] [le] prix (du|de la|de l'|des|d'un|d'une) {article} (TTC|toutes taxes comprises)"
    - "combien (coûte|coûtent) (le|la|l'|les|un|une) {article} (TTC|toutes taxes comprises)"
  en:
    - "[what is|what's] [the] price of [the|a] {article} (including|with|incl) (VAT|tax)"
    - "[what is|what's] [the] price (including|with|incl) (VAT|tax) of [the|a] {article}"
    - "how much is [the|a] {article} (including|with|incl) (VAT|tax)"
    - "how much does [the|a] {article} cost (including|with|incl) (VAT|tax)"
steps:
  - {id: ligne, tool: table_tool, with: {table: catalogue, where: {nom: "{article}"}}}
  - {id: taxe, tool: tva_tool, with: {amount: "{ligne.prix_ht}"}}
answer:
  fr: "{article} : {taxe.total:.2f} € TTC, soit {taxe.net:.2f} € HT et {taxe.rate} % de TVA."
  en: "{article}: €{taxe.total:.2f} including VAT, that is €{taxe.net:.2f} plus {taxe.rate}% VAT."
value: "{taxe.total}"
on_error: react
tests:
  match:
    - Prix TTC du vélo Aubrac ?
    - Combien coûte la chambre à air TTC ?
    - Quel est le prix TTC de l'antivol Granit ?
    - What is the price of the vélo Cévennes including VAT?
  reject:
    - Pourquoi le prix TTC du vélo Aubrac a-t-il augmenté ?
    - Prix TTC du vélo Aubrac avec une remise de 10 % ?
    - Prix TTC de la location du vélo Morvan ?
    - Is the price of the vélo Aubrac including VAT?
