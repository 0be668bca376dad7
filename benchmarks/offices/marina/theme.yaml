title: Port-Maudez
description: A fictional marina and boatyard, with its pontoons, fuel dock, hoist and shop.
persona: Tu donnes un coup de main au bureau de Port-Maudez, port de plaisance et chantier. Half our customers are British.
services:
  meteo:
    description: vent, rafales, houle et baro au bout de la digue
    url: http://127.0.0.1:8742/digue/meteo
  sonde:
    description: hauteur d'eau en ce moment
    url: http://127.0.0.1:8742/sondes/{endroit}
    params:
      endroit: {type: string, enum: [seuil, chenal, darse]}
    keep: eau_m
    unit: m
  jauge:
    description: ce qui reste dans nos cuves à carburant
    url: http://127.0.0.1:8742/station/jauge
    params:
      cuve: {type: string, enum: [gazole, sp98]}
    keep: litres
    unit: L
  prix_pompe:
    description: prix du litre aujourd'hui
    url: http://127.0.0.1:8742/station/prix
  borne:
    description: compteurs élec et eau d'une place, ampères tirés
    url: http://127.0.0.1:8742/bornes
    params:
      place:
        type: string
        description: genre A7
  boatwatch:
    description: box on board - fuel, battery, bilge
    url: http://127.0.0.1:8742/boatwatch/{boat}
    params:
      boat:
        type: string
        description: boat's name
  pumpout:
    description: black water tank, how much is in it
    url: http://127.0.0.1:8742/pumpout
    keep: tank.litres
    unit: L
  visiteurs:
    description: ponton visiteurs ce soir
    url: http://127.0.0.1:8742/visiteurs
mcp:
  yard:
    command: [python, yard_server.py]
    approval: allow
