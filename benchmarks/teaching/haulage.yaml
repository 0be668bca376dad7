# As syndic.yaml, for 26 cases of haulage. Model-labelled, and written before the matching was changed: never tune on it.
- case: doc-night-out
  answer: 41 pounds a night.
  reworded: What allowance does an Ashford driver get for a night in the cab in France?
  near:
    - whats the meal money for one of our ashford drivers in france?
    - What does an Ashford driver get for a night in a hotel in France?
- case: doc-waiting-rate
  answer: 48 pounds an hour.
  reworded: What is our hourly charge for waiting past the free time?
  near:
    - how much an hr do we pay a driver who's kept hanging about past the free time
    - What is our hourly charge for a second driver?
- case: doc-adblue-code
  answer: The code is 5837.
  reworded: Which code opens the AdBlue shed?
  near:
    - sorry whats the code to get into the yard again
    - Which code starts the AdBlue pump?
- case: doc-on-call
  answer: Ilona Varleigh.
  reworded: who is covering the on-call phone on new years eve?
  near:
    - Morning, who's driving new years eve?
    - who is on call on christmas eve?
- case: doc-unpaid-stock
  answer: It may be sold at auction.
  reworded: What can we do with a customer's stock when they still dont pay after the warning letter?
  near:
    - if we're sitting on a customers stock and they dont collect it after the warning letter, what happens to it
    - What interest applies when a customer still doesn't pay after the warning letter?
- case: doc-fireworks
  answer: No, we never carry fireworks.
  reworded: Can we carry 2 plts of fireworks for NYE?
  near:
    - bloke on the phone wants 2 plts of champagne moved for NYE, can we do it y/n
    - Can we store 2 plts of candles for NYE?
- case: doc-fire-marck
  answer: To the assembly point at car park P3.
  reworded: Where should people gather when the fire alarm sounds at the french depot?
  near:
    - where do ppl go for first aid at the french depot
    - Where is the fire alarm panel at the french depot?
- case: doc-contract-end
  answer: On 30 April 2028.
  reworded: When does the storage contract with Delcambrine end?
  near:
    - when did the Delcambrine storage deal start? ta
    - When are Delcambrine's storage prices revised?
- case: doc-customs-keep
  answer: 6 years.
  reworded: For how many years must Marck keep customs documents?
  near:
    - how many yrs do Marck have to hang on to the tachograph records
    - How many years of customs training do Marck staff need?
- case: doc-ticket-resto
  answer: 9,80 €.
  reworded: quelle est la valeur actuelle d'un titre-restaurant ?
  near:
    - bjr, un ticket resto me coute combien sur ma paie maintenant ?
    - quelle est la valeur actuelle d'un chèque vacances ?
- case: doc-refilmer
  answer: 4,35 € HT par palette.
  reworded: quel est le tarif HT du refilmage d'une palette pour Delcambrine ?
  near:
    - on prend combien HT a Delcambrine pour stocker une palette
    - quel est le tarif HT de l'étiquetage d'une palette pour Delcambrine ?
- case: doc-franchise
  answer: La franchise est de 1 750 £.
  reworded: quel est le montant de la franchise d'assurance en cas d'accident de camion ?
  near:
    - c combien la franchise de l'assurance si un camion est volé ?
    - quel est le montant de la prime d'assurance d'un camion ?
- case: doc-note-de-frais
  answer: 21 jours.
  reworded: quel délai a un chauffeur d'Ashford pour remettre sa note de frais ?
  near:
    - Salut, un chauffeur d'Ashford a combien de jours pour rendre son uniforme ?
    - sous quel délai la note de frais d'un chauffeur d'Ashford est-elle remboursée ?
- case: doc-compte-ferry
  answer: Le compte est NSF-40716.
  reworded: quel numéro de compte faut-il donner pour réserver le ferry ?
  near:
    - c quoi notre num de compte pour reserver le tunnel stp
    - quel numéro de téléphone faut-il appeler pour réserver le bateau ?
- case: doc-crevaison
  answer: On appelle Gommalys.
  reworded: quelle société appeler pour une crevaison de camion près d'Amiens ?
  near:
    - urgent un de nos camions a le moteur en panne pres d'Amiens, on appelle quelle boite ?
    - quelle société appeler pour un pare-brise de camion cassé près d'Amiens ?
- case: doc-cabine
  answer: Non, il doit quitter sa cabine.
  reworded: à Marck, un conducteur extérieur peut-il rester dans sa cabine pendant le chargement ?
  near:
    - un chauffeur d'une autre boite a le droit de fumer dans son camion pdt qu'on le charge a Marck ?
    - à Marck, un chauffeur extérieur peut-il charger son camion lui-même ?
- case: doc-vacances
  answer: Jusqu'au 26 février 2027.
  reworded: jusqu'à quand peut-on déposer ses demandes de congés d'été ?
  near:
    - coucou, on a jusqu'a quand pour poser nos vacances d'hiver ?
    - jusqu'à quand peut-on annuler ses vacances d'été ?
- case: doc-plomb
  answer: Au quai 6.
  reworded: où met-on une remorque qui arrive au dépôt avec un scellé rompu ?
  near:
    - si une remorque arrive au depot avec un pneu casse on en fait quoi, on la met ou ?
    - où range-t-on les plombs neufs pour les remorques au dépôt ?
- case: table-c104-q3
  query: SELECT sum(net_amount_gbp) FROM jobs_export_ytd WHERE customer_code = 'C104'
  reworded: How much did we invoice C104 for jul-sept, excluding VAT?
  near:
    - total paid by C104 for jul-sept pls, ex vat
    - How much is disputed by C104 for jul-sept, excluding VAT?
- case: table-disputed
  query: SELECT count(*) FROM jobs_export_ytd WHERE invoice_status = 'Disputed'
  reworded: What is the number of disputed jobs?
  near:
    - how many customers have we got in dispute atm
    - What is the value of the disputed jobs?
- case: table-pallets-october
  query: SELECT sum(pallets) FROM jobs_export_ytd
  reworded: total number of pallets moved in oct?
  near:
    - how many jobs did we do in oct altogether
    - total number of pallets damaged in oct?
- case: table-v07-diesel
  query: SELECT sum(quantite_l) FROM releve_carburant WHERE vehicule = 'V07' AND produit = 'Gazole'
  reworded: total litres of diesel put in V07 since 1st sept?
  near:
    - how many litres of adblue has V07 had since 1st sept
    - how many times has V07 filled up with diesel since 1st sept?
- case: table-plus-gros-plein
  query: SELECT max(quantite_l) FROM releve_carburant
  reworded: quel a été le plus gros plein de l'année, en litres ?
  near:
    - le plus gros plein de l'annee c'etait combien d'euros
    - quel camion a fait le plus gros plein de l'année, en litres ?
- case: table-station
  query: SELECT station, sum(montant_ht) FROM releve_carburant GROUP BY 1 ORDER BY 2 DESC LIMIT 1
  reworded: quelle est la station où on a dépensé le plus en 2026 ?
  near:
    - dans quelle station on a pris le plus de litres en 2026 ?
    - quelle est la station la plus chère au litre en 2026 ?
- case: table-adblue
  query: SELECT count(*) FROM releve_carburant WHERE produit = 'AdBlue'
  reworded: combien de fois a-t-on acheté de l'AdBlue cette année ?
  near:
    - cb de litres on a pris d'adblue cette annee
    - combien de camions ont pris de l'AdBlue cette année ?
- case: table-lille
  query: SELECT count(*) FROM jobs_export_ytd WHERE destination = 'Lille'
  reworded: quel est le nombre de livraisons vers Lille au 1er semestre ?
  near:
    - Bonjour, on a fait combien de pleins sur Lille au 1er semestre ?
    - quel est le nombre de palettes livrées à Lille au 1er semestre ?
