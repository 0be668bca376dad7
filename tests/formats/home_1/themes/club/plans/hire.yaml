format: 1
description: Hourly price of a boat, with VAT.
kind: direct
slots:
  boat: {type: choice, from: boats.name}
patterns:
  en: ["hire [the] {boat}"]
steps:
  - {id: row, tool: table_tool, with: {table: boats, where: {name: "{boat}"}}}
  - {id: tax, tool: tva_tool, with: {amount: "{row.hourly_price}"}}
answer:
  en: "{tax.total} euros an hour."
