# The 60 cases, half French, fixed before any tuning. Cases written here are model-labelled.
# `public` names a file of the data folder and a line, from 1; the lines are evenly spaced, not picked.
atelier:
  - {category: direct, question: "Combien font 348 fois 27 ?", number: 9396}
  - {category: direct, question: "Soustrais 164 de 2 031", number: 1867}
  - {category: direct, question: "Quel est le prix HT d'un article à 354 € TTC ?", number: 295}
  - {category: direct, question: "Combien de TVA à 5,5 % sur 640 € HT ?", number: 35.2}
  - {category: direct, question: "Quelle est la médiane de 8 ; 21 ; 13 ; 40 ; 17 ?", number: 17}
  - {category: direct, question: "15 % de 1 240, ça fait combien ?", number: 186}
  - {category: direct, question: "Quel est le poids du vélo Armorique ?", number: 11.7}
  - {category: direct, question: "Prix TTC du vélo Queyras ?", number: 2580}
  - {category: direct, question: "What is 7,812 divided by 36?", number: 217}
  - {category: direct, question: "How much is 35% off 460?", number: 299}
  - {category: direct, question: "What's the square root of 5329?", number: 73}
  - {category: direct, question: "Add 10% VAT to 875 euros", number: 962.5}
  - {category: direct, question: "What is the average of 14, 22, 9, 31 and 19?", number: 19}
  - {category: direct, question: "What is the stock of the antivol Granit?", number: 14}
  - {category: direct, question: "How much does the vélo Beauce weigh?", number: 38}

  - {category: document, question: "Combien de jours un devis reste-t-il valable ?", number: 30, language: fr}
  - {category: document, question: "Quel âge faut-il avoir pour louer un vélo ?", number: 18, language: fr}
  - {category: document, question: "Combien coûte la purge d'un frein hydraulique ?", number: 35, language: fr}
  - {category: document, question: "What discount do students get on labour?", number: 10, language: en}
  - {category: document, question: "How much does the breakage and theft insurance cost per day?", number: 3, language: en}
  - {category: document, question: "How many years is the frame of a new bike guaranteed for?", number: 10, language: en}

  - {category: several steps, question: "Combien coûte la location d'un vélo cargo pendant 2 semaines ?", number: 460}
  - {category: several steps, question: "Combien coûte un siège enfant loué pendant 6 jours ?", number: 24}
  - {category: several steps, question: "Quel est le coût HT de 3 heures de main-d'œuvre ?", number: 162}
  - {category: several steps, question: "Combien vais-je payer pour le dévoilage de 2 roues ?", number: 50}
  - {category: several steps, question: "How much is it to rent an electric bike for 4 days at the daily rate?", number: 156}
  - {category: several steps, question: "What is the total deposit for renting 3 cargo bikes?", number: 2700}
  - {category: several steps, question: "What would 5 puncture repairs cost at the workshop's flat rate?", number: 75}

  - {category: conversation, before: "TVA à 20 % sur 450 € HT", question: "et à 10 % ?", contains: "45 | 45,00"}
  - {category: conversation, before: "Combien coûte le réglage des freins ?", question: "Et celui du dérailleur ?", number: 20}
  - {category: conversation, before: "What is the weight of the vélo Aubrac?", question: "and for the Cévennes?", number: 9.8}
  - {category: conversation, before: "What is 48 times 25?", question: "Now divide that by 16", number: 75}
  - {category: conversation, question: "Salut, ça va ?", tools: [], abstains: false, language: fr}
  - {category: conversation, question: "Good morning!", tools: [], abstains: false, language: en}
  - {category: conversation, question: "Quel est le numéro SIRET de l'atelier ?", abstains: true}
  - {category: conversation, question: "Combien coûte la peinture d'un cadre ?", abstains: true}
  - {category: conversation, question: "What was the workshop's net profit in 2019?", abstains: true}
  - {category: conversation, question: "How much does it cost to rent a tandem?", abstains: true}
piaf:
  - {category: document, public: piaf/questions.jsonl, lines: [145, 434, 723, 1012, 1301, 1590, 1879]}
xquad:
  - {category: document, public: xquad/questions.jsonl, lines: [44, 131, 218, 305, 392, 479, 566]}
hotpotqa:
  - {category: several steps, public: hotpotqa/questions.jsonl, lines: [6, 18, 30, 42]}
general:
  - {category: several steps, public: mgsm/fr.jsonl, lines: [16, 47, 78]}
  - {category: several steps, public: mgsm/en.jsonl, lines: [109]}
