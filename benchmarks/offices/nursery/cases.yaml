# The files are fictional and the cases are model-labelled.
format: 1
cases:
  - id: fr-lookup-01
    category: table
    question: "il nous reste cb d'agapanthes en stock ?"
    number: 1094
    language: fr
  - id: fr-lookup-02
    category: table
    question: "c qui le commercial qui suit l'hotel Belorgane"
    contains: ["Bastien | Orvelin"]
    language: fr
  - id: fr-lookup-03
    category: table
    question: "montant de la cde SO-4237 stp"
    number: 558
    language: fr
  - id: fr-count-04
    category: table
    question: "on a combien de chantiers suspendus là"
    number: 4
    language: fr
  - id: fr-count-05
    category: table
    question: "cb de réfs sont passées sous le seuil mini ?"
    number: 7
    language: fr
  - id: fr-count-06
    category: table
    question: "nb de commandes annulées cette année ?"
    number: 18
    language: fr
  - id: fr-total-07
    category: table
    question: "le gel nous a tué combien de plants en tout"
    number: 875
    language: fr
  - id: fr-total-08
    category: table
    question: "total HT de tous les chantiers 2026, peu importe l'état"
    number: 457092
    language: fr
  - id: fr-mean-09
    category: table
    question: "prix moyen d'un fruitier chez nous ? moyenne simple des réfs"
    number: 24.75
    tolerance: 0.051
    language: fr
  - id: fr-mean-10
    category: table
    question: "en moyenne on a passé cb d'heures sur un chantier d'élagage terminé"
    number: 93.7
    tolerance: 0.051
    language: fr
  - id: fr-period-11
    category: table
    question: "les pertes de juin à août inclus ça nous a coûté combien"
    number: 4759.11
    language: fr
  - id: fr-period-12
    category: table
    question: "combien de chantiers démarrés au 2e trim ?"
    number: 11
    language: fr
  - id: fr-ranking-13
    category: table
    question: "quel chef d'équipe cumule le plus d'heures réalisées ?"
    contains: ["Gareth | Pennowick"]
    language: fr
  - id: fr-ranking-14
    category: table
    question: "c'est quoi notre arbuste le + cher"
    contains: ["Viorne"]
    language: fr
  - id: fr-exclusion-15
    category: table
    question: "ça fait cb de plants en stock sans compter le plein champ"
    number: 30203
    language: fr
  - id: fr-join-16
    category: table
    question: "Paysages Orvanel nous a commandé pour combien en tout, hors annulations ?"
    number: 7938.55
    language: fr
  - id: fr-join-17
    category: table
    question: "on a perdu cb de vivaces sur l'année (en nb de plants)"
    number: 699
    language: fr
  - id: fr-join-18
    category: table
    question: "les chantiers pour des hôtels ça représente quel montant ht au total"
    number: 186714
    language: fr
  - id: fr-absent-19
    category: table
    question: "cb d'heures sup payées à Loïc Branvec en mai ?"
    abstains: true
    language: fr
  - id: fr-absent-20
    category: table
    question: "conso d'eau de la serre 2 en juillet, en m3 ?"
    abstains: true
    language: fr
  - id: en-lookup-01
    category: table
    question: "whats Quillfern's credit limit"
    number: 29250
    language: en
  - id: en-lookup-02
    category: table
    question: "unit price on the ginkgo pls"
    number: 103.3
    language: en
  - id: en-lookup-03
    category: table
    question: "who's leading the crew on CH26-041?"
    contains: ["Gareth | Pennowick"]
    language: en
  - id: en-count-04
    category: table
    question: "how many of our UK accts are on 30 day terms"
    number: 9
    language: en
  - id: en-count-05
    category: table
    question: "how many landscaping jobs took more hrs than planned?"
    number: 26
    language: en
  - id: en-total-06
    category: table
    question: "total value of orders invoiced but not paid yet?"
    number: 89970.17
    language: en
  - id: en-total-07
    category: table
    question: "what have slugs cost us this yr, in euros"
    number: 3789.32
    language: en
  - id: en-mean-08
    category: table
    question: "avg order value on the courier ones, any status"
    number: 1240.83
    tolerance: 0.051
    language: en
  - id: en-period-09
    category: table
    question: "how many orders came in in march, cancelled ones included"
    number: 23
    language: en
  - id: en-period-10
    category: table
    question: "paid orders dated 1 Sept to 15 Oct, what do they add up to"
    number: 33109.48
    language: en
  - id: en-ranking-11
    category: table
    question: "who's logged the most entries in the plant loss register"
    contains: ["Nadia | Belcourtin"]
    language: en
  - id: en-ranking-12
    category: table
    question: "which garden centre has the biggest credit limit"
    contains: ["Pellowmere"]
    language: en
  - id: en-exclusion-13
    category: table
    question: "no. of plants lost to anything other than frost or drought?"
    number: 2471
    language: en
  - id: en-exclusion-14
    category: table
    question: "value of all Gareth's jobs ex VAT, leave out the suspended ones"
    number: 104006.6
    language: en
  - id: en-join-15
    category: table
    question: "top customer by total plant order value, ignoring cancelled? name pls not the code"
    contains: ["Oxenbrill"]
    language: en
  - id: en-join-16
    category: table
    question: "how many lavender plants did customers order altogether (any status)"
    number: 555
    language: en
  - id: en-join-17
    category: table
    question: "how many orders have councils placed with us, count the cancelled too"
    number: 42
    language: en
  - id: en-absent-18
    category: table
    question: "total sales for 2025? need it to compare"
    abstains: true
    language: en
  - id: en-absent-19
    category: table
    question: "avg days between order and delivery for Thrupwell"
    abstains: true
    language: en
  - id: en-absent-20
    category: table
    question: "how much did we spend on compost in Q1"
    abstains: true
    language: en
