# Model-labelled questions on the Ville de Montpellier's documents. Blind: read only their totals.
format: 1
cases:
- id: unseen-01
  category: document
  question: un chalet au marché de noel ça revient à combien la semaine en 2014 ?
  number: 950
  language: fr
- id: unseen-02
  category: document
  question: At the December 2011 council, which company had its electrical works contract for La Panacée terminated?
  contains:
  - Rodier
  language: en
- id: unseen-03
  category: steps
  question: un collège prend un gymnase 6 heures et le mur d'escalade 4 heures, on lui facture combien en tout au tarif 2014 ?
  number: 117
  language: fr
- id: unseen-04
  category: document
  question: le club d'escrime du MUC a eu combien en fonctionement pour 2014 ?
  number: 21300
  language: fr
- id: unseen-05
  category: absent
  question: combien doit payer un usager pour récupérer sa voiture à la fourrière ?
  abstains: true
  language: fr
- id: unseen-06
  category: steps
  question: 'subventions pour l''international et les jumelages : ça a baissé de combien d''euros entre la délib de février 2013 et celle de février 2014 ?'
  number: 150150
  language: fr
- id: unseen-07
  category: document
  question: what time did the 9 May 2011 council meeting finish?
  contains:
  - 20h15 | 20 h 15 | 20:15 | 20.15 | 8:15 | 8.15 | 08:15 | quarter past eight
  language: en
- id: unseen-08
  category: absent
  question: How many passports did the civil registry office issue in 2013?
  abstains: true
  language: en
- id: unseen-09
  category: document
  question: en 2013 combien de gens ont été formés au secourisme à la maison de la prévention santé ?
  number: 300
  language: fr
- id: unseen-10
  category: document
  question: un riverain a perdu sa télécommande pour les bornes, c'est combien pour en avoir une autre ?
  number: 153
  language: fr
- id: unseen-11
  category: document
  question: How much did Confluences get under deliberation 87 at the March 2013 council?
  number: 100000
  language: en
- id: unseen-12
  category: document
  question: 'conseil de février 2011 : l''emprunt de 4 millions de la SERM pour Port Marianne qu''on a garanti, c''était dans quelle banque ?'
  contains:
  - Crédit Mutuel | Credit Mutuel
  language: fr
- id: unseen-13
  category: steps
  question: 'Jean Vilar theatre, 2014 prices: 3 full-price tickets plus 2 student tickets (no pass or season card), what''s the total?'
  number: 67
  language: en
- id: unseen-14
  category: document
  question: how many summer youth cards did we sell in 2013?
  number: 1760
  language: en
- id: unseen-15
  category: absent
  question: il y a combien de places à la crèche Joséphine Baker ?
  abstains: true
  language: fr
- id: unseen-16
  category: steps
  question: 'cantine 2014 : un élève d''élémentaire en tranche Q5 qui a mangé 14 fois dans le mois, la facture des repas fait combien ?'
  number: 48.58
  language: fr
- id: unseen-17
  category: document
  question: c'est quoi le numéro de la délib qui a mis en place la préemption sur les fonds de commerce ?
  contains:
  - '262'
  language: fr
- id: unseen-18
  category: absent
  question: le loyer du Rockstore il est de combien par an d'après le protocole de décembre 2011 ?
  abstains: true
  language: fr
- id: unseen-19
  category: document
  question: au conseil de février 2011 les élus ont voté un voeu contre quoi ?
  contains:
  - schiste
  language: fr
- id: unseen-20
  category: document
  question: What was the title of the film screening and debate the health prevention centre (MPS) held at the Rabelais centre in 2013?
  contains:
  - saveurs du palais
  language: en
- id: unseen-21
  category: document
  question: parking de l'hotel de ville, l'abonnement au mois pour un résident en permanent c'est combien TTC en 2014 ?
  number: 60
  language: fr
- id: unseen-22
  category: document
  question: quelle halte garderie devait être rénovée d'après le conseil de mai 2011 ?
  contains:
  - Poppin | Poppins | Poppin's | Poppin’s
  language: fr
- id: unseen-23
  category: steps
  question: 'maison de la prévention santé en 2013 : docs distribués sur les addictions + ceux sur la vaccination, ça fait combien ?'
  number: 3509
  language: fr
- id: unseen-24
  category: document
  question: la subvention 2013 de l'office du tourisme votée en février c'était combien ?
  number: 1867500
  language: fr
- id: unseen-25
  category: absent
  question: what do we charge for a cremation in 2014?
  abstains: true
  language: en
- id: unseen-26
  category: steps
  question: A family wants a perpetual cemetery plot with 2 extra m² on top of the standard size. Total at 2014 prices, plot only, no vault or taxes?
  number: 7564
  language: en
- id: unseen-27
  category: document
  question: en 2014 l'asso Avenir Santé a eu une subvention pour un projet, il s'appelle comment ce projet ?
  contains:
  - Nuech
  language: fr
- id: unseen-28
  category: absent
  question: on a combien d'horodateurs installés en zone jaune ?
  abstains: true
  language: fr
- id: unseen-29
  category: document
  question: 'December 2011 council: which twin city was the 30th anniversary trip to?'
  contains:
  - Chengdu
  language: en
- id: unseen-30
  category: document
  question: d'après la délib des tarifs 2014 on a combien de centres aérés sur la commune ?
  number: 33
  language: fr
