format: 1
title: Atelier du Héron
description: A fictional French bicycle workshop, with its documents, catalogue, monthly sales and two tools of its own.
persona: You are the assistant of the Atelier du Héron, a French bicycle workshop.
language: fr
sample_questions:
  - Prix TTC du vélo Aubrac ?
  - TVA à 20 % sur 1 290 € HT
  - What is the weight of the vélo Cévennes?
  - Combien de temps le cadre est-il garanti ?
  - Comment réparer une crevaison ?
  - How much is the deposit to rent an electric bike?
  - Fais un devis pour 50 minutes de travail et 38 € HT de pièces.
  - Which bike in the catalogue is the lightest?
