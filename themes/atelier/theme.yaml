format: 1
title: Atelier du Héron
description: A fictional French bicycle workshop, with its documents, catalogue, monthly sales, sensors and two tools of its own.
persona: You are the assistant of the Atelier du Héron, a French bicycle workshop.
language: fr
sample_questions:
  - Prix TTC du vélo Aubrac ?
  - TVA à 20 % sur 1 290 € HT
  - Pression du compresseur ?
  - Y a-t-il une alerte sur le compresseur ?
  - What is the weight of the vélo Cévennes?
  - Combien de temps le cadre est-il garanti ?
  - Comment réparer une crevaison ?
  - How much is the deposit to rent an electric bike?
  - Fais un devis pour 50 minutes de travail et 38 € HT de pièces.
  - De combien la pression du compresseur est-elle sous celle de la soupape ?
  - Is the workshop warm enough right now to charge a battery?
  - Fais un devis pour 30 minutes de travail et une cassette du catalogue.
  - How much heavier is the vélo Morvan than the vélo Luberon?
services:
  capteur:
    description: Current compressor pressure or workshop temperature.
    command: [python, capteurs.py]
    url: /capteurs/{nom}
    params: {nom: {type: string, enum: [pression, temperature]}}
    keep: valeur
    timestamp: horodatage
    unit_from: unite
    max_age: 5 min
  capteur_serie:
    description: The last 20 minutes of a sensor's readings.
    command: [python, capteurs.py]
    url: /capteurs/{nom}/serie
    params: {nom: {type: string, enum: [pression, temperature]}}
    keep: mesures.valeur
    timestamp: mesures.horodatage
    unit_from: unite
    max_age: 5 min
