# The router fills the slots when a question names exactly one row and one column, and asks nothing more.
description: Read one cell of a table.
kind: direct
slots:
  table: text
  column: text
  where: mapping
  label: {type: text, description: The row's name}
steps:
  - {id: row, tool: table_tool, with: {table: "{table}", where: "{where}", columns: ["{column}"]}}
answer:
  - unless: "{row[column]:given}"
    fr: "{label} – {column:label} : cette case du tableau {table} est vide."
    en: "{label} – {column:label}: that cell of the table {table} is empty."
  - fr: "{label} – {column:label} : {row[column]} {row.units[column]?}."
    en: "{label} – {column:label}: {row[column]} {row.units[column]?}."
value: "{row[column]}"
