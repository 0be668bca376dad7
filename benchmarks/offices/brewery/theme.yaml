title: Brasserie du Pont-Vieux
description: A fictional brewery, whose questions join its sensors, tools, documents and tables.
persona: You are the assistant of the Brasserie du Pont-Vieux, a small brewery.
services:
  tank_volume:
    description: Litres of beer now in a fermenter.
    url: http://127.0.0.1:8742/tanks/{tank}/volume
    params: {tank: {type: string, enum: [F1, F2, F3, F4]}}
    keep: litres
    unit: L
  cold_room:
    description: Température actuelle de la chambre froide.
    url: http://127.0.0.1:8742/cold-room
    keep: temperature
    unit: °C
  silo_weight:
    description: Current weight of malt in a silo, in kg.
    url: http://127.0.0.1:8742/silos
    params: {silo: {type: string, description: east or west}}
    keep: kg
    unit: kg
  market_price:
    description: Today's purchase price of a supply, in euros per kg.
    url: http://127.0.0.1:8742/prices/{supply}
    params: {supply: {type: string, enum: [malt, hops, sugar]}}
    keep: price
  weather:
    description: Météo du jour à la brasserie, vent et pluie.
    url: http://127.0.0.1:8742/weather
mcp:
  cellar: {command: [python, cellar_server.py], approval: allow}
