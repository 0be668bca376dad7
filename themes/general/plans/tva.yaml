# The router's reader fills the slots. theme.yaml sets the default rate: tools: {tva_tool: {defaults: {rate: 10}}}
description: Add VAT to a price, or take it out.
kind: direct
slots:
  amount: {type: number, description: The price}
  rate: {type: number, optional: true, description: The VAT rate in percent}
  includes_tax: {type: boolean, default: false, description: Whether the price includes VAT}
  asked: {type: choice, values: [net, tax, total], default: total}
  currency: {type: text, optional: true}
examples:
  fr:
    - Quel est le total TTC de 4 articles à 35 euros HT ?
    - Combien de TVA sur deux factures de 300 et 450 euros hors taxes ?
    - J'ai payé 3 nuits à 96 euros TTC, combien cela fait-il hors taxes ?
    - Ajoute la TVA à 640 euros après une remise de 10 %
    - Quelle différence de TVA entre 5,5 % et 20 % sur 800 euros HT ?
    - Retire la TVA de 1 440 euros TTC et partage le montant HT en trois
  en:
    - What is the total including VAT for 4 items at 35 euros before tax?
    - How much VAT is due on two invoices of 300 and 450 net?
    - I paid for 3 nights at 96 including VAT, what is that excluding VAT?
    - Add VAT to 640 after a 10% discount
    - How much more VAT is there at 20% than at 5.5% on 800?
    - Take the VAT out of 1,440 and split the net amount in three
keywords: [TTC, HT, hors taxes, hors taxe, toutes taxes comprises, including VAT, excluding VAT, plus VAT]
steps:
  - {id: vat, tool: tva_tool, with: {amount: "{amount}", rate: "{rate}", includes_tax: "{includes_tax}"}}
answer:
  - when: "{asked}"
    equals: net
    fr: "Montant HT : {vat.net:.2f} {currency?}."
    en: "Excluding VAT: {currency?}{vat.net:.2f}."
    value: "{vat.net}"
  - when: "{asked}"
    equals: tax
    fr: "Montant de la TVA : {vat.tax:.2f} {currency?}."
    en: "VAT: {currency?}{vat.tax:.2f}."
    value: "{vat.tax}"
  - fr: "Montant TTC : {vat.total:.2f} {currency?}."
    en: "Including VAT: {currency?}{vat.total:.2f}."
    value: "{vat.total}"
notes:
  - when: "{includes_tax}"
    fr: "Lu : {amount} {currency?} TTC, taux de {vat.rate} %, soit {vat.net:.2f} HT + {vat.tax:.2f} de TVA."
    en: "Read as {currency?}{amount} including VAT at {vat.rate}%: {vat.net:.2f} net + {vat.tax:.2f} VAT."
  - unless: "{includes_tax}"
    fr: "Lu : {amount} {currency?} HT, taux de {vat.rate} %, soit {vat.tax:.2f} de TVA et {vat.total:.2f} TTC."
    en: "Read as {currency?}{amount} before VAT at {vat.rate}%: {vat.tax:.2f} VAT, {vat.total:.2f} in total."
  - unless: "{rate:given}"
    fr: "Aucun taux n'étant donné, j'ai pris le taux par défaut."
    en: "No rate was given, so I used the default rate."
tools: [tva_tool, calcul_tool, table_tool, rag_search]
tests:
  match: ["TVA à 5,5 % sur 1 250,50 €", 120 € TTC en HT, Add 20% VAT to 80]
  reject: ["What is HTML?", "Qui a inventé la TVA ?"]
