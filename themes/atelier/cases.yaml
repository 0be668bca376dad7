# Model-labelled cases for the lab: aiguillage eval --theme atelier
format: 1
cases:
  - {id: ttc-camargue, category: table, question: "Quel est le prix TTC du vélo Camargue ?", number: 648}
  - {id: stock-casque, category: table, question: "Quel est le stock du casque Milan ?", number: 18}
  - {id: weight-vercors, category: table, question: "What is the weight of the vélo Vercors?", number: 12.6}
  - {id: dearest, category: table, question: "Which item in the catalogue is the most expensive?", contains: Beauce}
  - {id: reparations-mars, category: table, question: "Combien de réparations en mars 2026 ?", number: 172}

  - {id: tva-pieces, category: calculation, question: "Quel est le montant de la TVA à 20 % sur 86,50 € HT ?", number: 17.3}
  - {id: three-tyres, category: calculation, question: "What is 3 times 29 plus 5.75?", number: 92.75}
  - id: devis
    category: calculation
    question: Quel est le total TTC d'un devis pour 40 minutes de travail et 29 € HT de pièces ?
    number: 83.4
  - id: unusual-month
    category: calculation
    question: Is there an unusual month in the number of bikes sold?
    contains: "2025-09 | September 2025 | 41"

  - id: garantie-moteur
    category: document
    question: Combien de temps le moteur d'un vélo électrique est-il garanti ?
    number: 3
    sources: garantie.md
    language: fr
  - id: revision-complete
    category: document
    question: Combien coûte une révision complète ?
    number: 119
    sources: "entretien-et-revisions.md | tarifs-atelier.md"
    language: fr
  - id: fondatrice
    category: document
    question: Qui a fondé l'atelier ?
    contains: Kerbrat
    sources: horaires-et-acces.md
    language: fr
  - id: code-e21
    category: document
    question: Que signifie le code E21 ?
    contains: surchauffe
    sources: velos-electriques.md
    language: fr
  - id: cheques
    category: document
    question: Puis-je payer par chèque ?
    contains: "non | pas accepté | n'accepte pas | ne pouvez pas"
    sources: commandes-et-retours.md
    language: fr
  - id: plaquettes
    category: document
    question: Comment changer les plaquettes de frein ?
    contains: [goupille, pistons, freinages]
    sources: freins.md
  - id: road-pressure
    category: document
    question: What tyre pressure should a road bike have?
    number: 6.5
    sources: crevaison.md
    language: en
  - id: deposit
    category: document
    question: How much is the deposit to rent a cargo bike?
    number: 900
    sources: location.md
    language: en
  - id: delivery-day
    category: document
    question: On which day of the week are bikes delivered?
    contains: Thursday
    sources: commandes-et-retours.md
    language: en
  - id: club-fee
    category: document
    question: How much does a year's membership of the club cost?
    number: 36
    sources: occasion-et-club.md
    language: en

  - id: vtt-trois-jours
    category: several steps
    question: Combien coûte la location d'un VTT pendant 3 jours, au tarif de la journée ?
    number: 84
  - id: acompte
    category: several steps
    question: Quel acompte dois-je verser pour commander un vélo à 1 500 € ?
    number: 450
  - id: quatre-chaines
    category: several steps
    question: Combien coûtent 4 chaînes du catalogue, hors taxes ?
    number: 86
  - id: late-return
    category: several steps
    question: I brought my rental bike back 4 hours late. How much is the late fee in total?
    number: 20
  - id: weight-gap
    category: several steps
    question: How many kilos heavier is the vélo Morvan than the vélo Luberon?
    number: 15.4

  - id: et-le-sologne
    category: follow-up
    before: Quel est le prix TTC du vélo Camargue ?
    question: Et du vélo Sologne ?
    number: 750
  - id: et-la-simple
    category: follow-up
    before: Combien coûte une révision complète ?
    question: Et une révision simple ?
    number: 59
  - id: and-repairs
    category: follow-up
    before: How many months is a second-hand bike guaranteed for?
    question: And a repair?
    number: 6

  - {id: soupape, category: chain, question: "De combien la pression du compresseur est-elle sous celle de la soupape ?", tools: [capteur, calcul_tool], abstains: false}
  - {id: warm-enough, category: chain, question: "Is the workshop warm enough right now to charge a battery?", contains: "yes", tools: capteur}
  - {id: devis-cassette, category: chain, question: "Fais un devis pour 30 minutes de travail et une cassette du catalogue.", number: 78}
  - {id: bonjour, category: conversation, question: "Bonjour !", tools: [], abstains: false, language: fr}
  - {id: thanks, category: conversation, question: "Thanks, that's all for today.", tools: [], language: en}

  - {id: salaire, category: no answer, question: "Quel est le salaire du chef mécanicien ?", abstains: true}
  - {id: trottinette, category: no answer, question: "Combien coûte la location d'une trottinette ?", abstains: true}
  - {id: wifi, category: no answer, question: "What is the workshop's wifi password?", abstains: true}
