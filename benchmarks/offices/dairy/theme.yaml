title: Fromagerie de Brumecombe
description: A fictional cheese dairy, with its milk round, make room, cellars and wholesale orders.
persona: You are the assistant of the staff of the Brumecombe cheese dairy.
language: fr
sample_questions:
  - À quelle heure part le camion de collecte ?
  - How often are the tommes turned?
services:
  milk_tank:
    description: Litres of milk now in a storage tank, and its temperature.
    url: http://127.0.0.1:8742/tank/{tank}
    params:
      tank: {type: string, enum: [A, B, C], description: The tank's letter}
  cellar_climate:
    description: Current temperature and humidity in a ripening cellar.
    url: http://127.0.0.1:8742/cellar/{cellar}
    params:
      cellar: {type: integer, minimum: 1, maximum: 3, description: The cellar's number}
  brine_bath:
    description: Current salt content, temperature and volume of the brine bath (saumure).
    url: http://127.0.0.1:8742/brine
mcp:
  shop: {command: [python, server.py], approval: allow}
