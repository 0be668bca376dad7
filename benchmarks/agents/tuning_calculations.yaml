# Model-labelled cases to tune on: a figure from the documents, then a calculation. None is among the 60.
atelier:
  - {category: several steps, question: "Combien coûtent 3 révisions simples ?", number: 177}
  - {category: several steps, question: "Combien coûte la location d'un vélo de ville pendant 5 jours ?", number: 80}
  - {category: several steps, question: "Combien coûte le marquage de 4 vélos achetés ailleurs ?", number: 88}
  - {category: several steps, question: "Quels sont les frais de garde pour 9 jours facturés ?", number: 18}
  - {category: several steps, question: "Combien coûte le cours de mécanique pour 6 personnes ?", number: 150}
  - {category: several steps, question: "Combien coûte la location d'un VTT pendant 3 semaines ?", number: 390}
  - {category: several steps, question: "Quel est le prix de 7 jours d'assurance contre le vol ?", number: 21}
  - {category: several steps, question: "How much do 4 full services cost?", number: 476}
  - {category: several steps, question: "How much do 3 years of club membership cost?", number: 108}
  - {category: several steps, question: "What does it cost to rent a child's bike for 5 days?", number: 45}
  - {category: several steps, question: "How much is it to rent a city bike for 3 weeks?", number: 210}
  - {category: several steps, question: "What would it cost to have 6 bikes marked against theft?", number: 132}
