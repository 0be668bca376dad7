# Model-labelled cases to tune on: figures in documents, calculations on them, and questions with no answer.
atelier:
  - {category: document, question: "How much is an electronic diagnosis?", number: 29, language: en}
  - {category: document, question: "For how many days can an accessory be returned?", number: 30, language: en}
  - {category: document, question: "How many minutes is the car park free for?", number: 45, language: en}
  - {category: document, question: "What is the weekly rental price of an electric bike?", number: 180, language: en}
  - {category: document, question: "Combien coûte un rendez-vous manqué ?", number: 12, language: fr}
  - {category: document, question: "Qui est responsable des vélos électriques ?", contains: Suzanne Vidal, language: fr}

  - {category: several steps, question: "Combien coûtent 3 diagnostics électroniques ?", number: 87}
  - {category: several steps, question: "Combien coûte la location d'un vélo enfant pendant 4 semaines ?", number: 160}
  - {category: several steps, question: "Quel est le prix de 4 réglages de dérailleur ?", number: 80}
  - {category: several steps, question: "Combien vais-je payer pour 3 rendez-vous manqués ?", number: 36}
  - {category: several steps, question: "How much would 3 brake adjustments cost?", number: 54}
  - {category: several steps, question: "What does a cargo bike cost to rent for 3 days?", number: 147}
  - {category: several steps, question: "How much is a child seat for 7 days?", number: 28}
  - {category: several steps, question: "What is the price of 5 simple services?", number: 295}

  - {category: no answer, question: "Combien coûte la location d'un kayak ?", abstains: true}
  - {category: no answer, question: "Quel est le prix d'une étude posturale ?", abstains: true}
  - {category: no answer, question: "Quelle est la surface de l'atelier ?", abstains: true}
  - {category: no answer, question: "How much does a gift card cost?", abstains: true}
  - {category: no answer, question: "What is the price of renting a unicycle?", abstains: true}
  - {category: no answer, question: "Who is the workshop's accountant?", abstains: true}
