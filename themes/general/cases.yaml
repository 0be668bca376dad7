# Model-labelled cases for the lab: aiguillage eval
format: 1
cases:
  - {id: produit, category: calculation, question: "Combien font 37 fois 41 ?", number: 1517}
  - {id: discount, category: calculation, question: "What is 15% off 340?", number: 289}
  - {id: racine, category: calculation, question: "Quelle est la racine carrée de 1 764 ?", number: 42}
  - {id: brackets, category: calculation, question: "(128 + 72) / 16", number: 12.5}

  - {id: tva-reduite, category: vat, question: "Quel est le montant de la TVA à 5,5 % sur 840 € HT ?", number: 46.2}
  - {id: net-price, category: vat, question: "What is the price before VAT of 186 euros including 20% VAT?", number: 155}

  - {id: moyenne, category: statistics, question: "Quelle est la moyenne de 12 ; 15 ; 14 ; 18 ; 21 ?", number: 16}
  - {id: median, category: statistics, question: "What is the median of 7, 3, 22, 10, 15, 4?", number: 8.5}
  - {id: outlier, category: statistics, question: "Which value is an outlier in 20, 21, 23, 22, 95, 25, 26, 28?", number: 95}

  - id: cahiers
    category: several steps
    question: J'achète 6 cahiers à 3,50 € et je paie avec un billet de 50 €. Combien me rend-on ?
    number: 29
    language: fr
  - id: chairs
    category: several steps
    question: A chair costs 45 euros before tax. How much do 4 chairs cost with 20% VAT?
    number: 216
    language: en

  - id: autre-taux
    category: follow-up
    before: "Quel est le prix TTC de 250 € HT avec une TVA à 20 % ?"
    question: Et à 10 % ?
    number: 275
  - {id: times-three, category: follow-up, before: "What is 18 plus 24?", question: "And times 3?", number: 126}

  - {id: salut, category: conversation, question: "Salut !", tools: [], abstains: false, language: fr}
  - {id: tools, category: conversation, question: "What tools do you have?", contains: [calcul_tool, tva_tool]}

  - {id: locker, category: no answer, question: "What is the code of my gym locker?", abstains: true}
