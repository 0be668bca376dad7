# Model-labelled. The services' replies are fixed, in services.json.
format: 1
cases:
  - {id: fill-f1, category: chain, question: "How many more litres would fit in F1?", number: 550}
  - {id: fill-silo, category: chain, question: "Combien de kilos manque-t-il pour remplir le silo ouest ?", number: 960}
  - {id: mill-hours, category: chain, question: "How long can the mill run on the malt that's left in its silo, in hours?", number: 5.5}
  - {id: fee-zinc, category: chain, question: "Quels sont les frais de livraison pour Le Zinc ?", number: 36}
  - {id: cost-fill, category: chain, question: "What would it cost to top up the east silo at today's malt price?", number: 3136.5}
  - {id: barnum, category: chain, question: "On peut monter le barnum aujourd'hui ?", contains: non}
  - {id: kegs-f3, category: chain, question: "How many kegs can we fill from what is in F3?", number: 104}
  - {id: stock-value, category: chain, question: "Combien vaut notre stock de fûts de Nuit Noire ?", number: 2646}
  - {id: too-warm, category: chain, question: "Is the cold room too warm right now?", contains: "yes"}
  - {id: cool-hours, category: chain, question: "Combien d'heures faut-il pour ramener la chambre froide à sa consigne ?", number: 7}
  - {id: hops-batch, category: chain, question: "What do the hops for one batch of Rousse des Vignes cost at the current price?", number: 143}
  - {id: fee-festival, category: chain, question: "Ça coûte combien de livrer le festival Pause Guitare ?", number: 32.4}
  - {id: duty-f2, category: chain, question: "How much excise duty is due on the Nuit Noire now in F2?", number: 261}
  - {id: weeks-swan, category: chain, question: "Combien de semaines le stock de Nuit Noire couvre-t-il les commandes du Black Swan ?", number: 3}
  - {id: short-festival, category: chain, question: "How many kegs of Blonde du Pont are we short of for the festival?", number: 10}
  - {id: percent-f3, category: chain, question: "La cuve F3 est remplie à combien de pour cent ?", number: 78}
  - {id: bottling, category: chain, question: "How many hours to bottle everything in F1?", number: 2.5}
  - {id: chariot, category: chain, question: "Est-ce que le chariot élévateur peut sortir avec le temps qu'il fait ?", contains: oui}
  - {id: reorder, category: chain, question: "Do we need to reorder malt for the west silo?", contains: "yes"}
  - {id: batches, category: chain, question: "Combien de brassins de Blonde du Pont peut-on faire avec le malt du silo est ?", number: 7}
  - {id: pallets, category: chain, question: "How many pallets for the Auberge du Tarn's weekly kegs?", number: 2}
  - {id: pump, category: chain, question: "Il faut combien de minutes pour vider F4 avec la pompe ?", number: 16}
  - {id: deposit-stock, category: chain, question: "What is the total deposit on the Blanche Neige kegs in the cellar?", number: 1960}
  - {id: total-two, category: chain, question: "Quel volume de bière y a-t-il en tout dans F1 et F2 ?", number: 2320}
  - {id: week-delivered, category: chain, question: "What does the Café des Sports pay for 3 kegs of Rousse des Vignes, delivery included?", number: 384}
  - {id: sac-houblon, category: chain, question: "Combien coûte un sac de houblon au cours du jour ?", number: 130}
  - {id: blonde-left, category: chain, question: "How much room is left in the fermenter of the Blonde du Pont?", number: 880}
  - {id: assez, category: chain, question: "A-t-on assez de Rousse des Vignes en cave pour la semaine de la Guinguette Marcel ?", contains: non}
  - {id: above-limit, category: chain, question: "By how many degrees is the cold room over its limit?", number: 1.5}
  - {id: accise-litres, category: chain, question: "Quel droit d'accise sur 500 litres de Blanche Neige ?", number: 88}

  - {id: reading-f2, category: reading, question: "How much beer is in F2 at the moment?", number: 870}
  - {id: reading-cold, category: reading, question: "Il fait combien dans la chambre froide ?", number: 7.5}
  - {id: reading-kegs, category: reading, question: "Combien de fûts de Blanche Neige reste-t-il en cave ?", number: 56}
  - {id: reading-fee, category: reading, question: "Delivery fee for 20 km?", number: 42}

  - {id: capacity-f3, category: document, question: "What is the capacity of F3?", number: 4000}
  - {id: capacite-silo, category: document, question: "Quelle est la contenance maximale du silo ouest ?", number: 1500}
  - {id: limit-cold, category: document, question: "Quelle température la chambre froide ne doit-elle pas dépasser ?", number: 6}
  - {id: panne, category: document, question: "Who do I call if the cold room breaks down?", contains: Frigo Tarn}
  - {id: consigne-fut, category: document, question: "C'est combien la consigne d'un fût ?", number: 35}
  - {id: tournees, category: document, question: "On which days do we deliver?", contains: [Tuesday, Friday]}
  - {id: cleaning, category: document, question: "At what temperature are the fermenters cleaned?", number: 75}
  - {id: vent-max, category: document, question: "À partir de quel vent le barnum est-il interdit ?", number: 40}
  - {id: visit, category: document, question: "How much is a tour for 12 people?", number: 108}
  - {id: rollers, category: document, question: "Qui contrôle les rouleaux du moulin ?", contains: Duret}
  - {id: keg-size, category: document, question: "How many litres does a keg hold?", number: 30}
  - {id: malterie, category: document, question: "À quelle distance est la malterie ?", number: 65}
  - {id: threshold, category: document, question: "Below what weight is malt reordered?", number: 800}
  - {id: van, category: document, question: "Combien de fûts la camionnette peut-elle emporter ?", number: 24}

  - {id: abv, category: table, question: "What is the abv of the Nuit Noire?", number: 7.5}
  - {id: prix-fut, category: table, question: "Quel est le prix du fût de Blanche Neige ?", number: 88}
  - {id: farthest, category: table, question: "Quel client est le plus loin ?", contains: Black Swan}
  - {id: weekly, category: table, question: "Combien de fûts par semaine pour Le Zinc ?", number: 6}
  - {id: malt-batch, category: table, question: "How much malt goes into a batch of Nuit Noire?", number: 450}
  - {id: dearest, category: table, question: "Which beer has the highest keg price?", contains: Nuit Noire}
