# Questions, with wordings that ask the same and near ones that do not. Model-labelled. same_question.py fits on them.
- question: c'est combien la demi-journée pour la salle de réunion ?
  same:
    - quel est le prix de la salle de réunion pour une demi-journée ?
    - How much is the meeting room for half a day?
    - tarif demi journée salle de réunion svp
  near:
    - c'est combien la journée pour la salle de réunion ?
    - c'est combien la demi-journée pour le gymnase ?
    - combien de personnes dans la salle de réunion ?
- question: bonjour, un client veut savoir quand ouvre le magasin le samedi
  same:
    - à quelle heure ouvre le magasin le samedi ?
    - What time does the shop open on Saturdays?
    - horaire d'ouverture du magasin le samedi ?
  near:
    - un client veut savoir quand ferme le magasin le samedi
    - quand ouvre le magasin le dimanche ?
    - un client veut savoir quand ouvre l'atelier le samedi
- question: how long is the warranty on frames?
  same:
    - For how many years is a frame guaranteed?
    - quelle est la durée de la garantie des cadres ?
    - frame warranty length?
  near:
    - how long is the warranty on batteries?
    - how much is the warranty on frames?
    - how long is the warranty on second-hand frames?
- question: on est remboursé combien du km ?
  same:
    - quel est le remboursement par kilomètre ?
    - How much do we get back per km?
    - salut, le km est remboursé combien ?
  near:
    - on est remboursé combien du repas ?
    - on est remboursé quand des km ?
    - on est remboursé combien du km en moto ?
- question: who do I call if the heating breaks down?
  same:
    - The heating has broken down, who should I phone?
    - qui appeler en cas de panne de chauffage ?
    - who to contact for a heating failure
  near:
    - who do I call if the lift breaks down?
    - what number do I call if the heating breaks down?
    - who pays if the heating breaks down?
- question: jusqu'à quelle heure on peut percer le samedi ?
  same:
    - le samedi, on a le droit de percer jusqu'à quelle heure ?
    - Until what time can we drill on Saturday?
  near:
    - à partir de quelle heure on peut percer le samedi ?
    - jusqu'à quelle heure on peut percer le vendredi ?
    - jusqu'à quelle heure on peut tondre le samedi ?
- question: What's the deposit to rent a cargo bike?
  same:
    - How big is the deposit when hiring a cargo bike?
    - quelle caution pour louer un vélo cargo ?
    - cargo bike rental deposit amount please
  near:
    - What's the deposit to rent a mountain bike?
    - What's the price to rent a cargo bike?
    - What's the deposit to buy a cargo bike?
- question: il faut prévenir combien de jours avant un déménagement ?
  same:
    - pour un déménagement, on doit prévenir combien de jours à l'avance ?
    - How many days' notice is needed before moving house?
  near:
    - il faut prévenir qui avant un déménagement ?
    - il faut prévenir combien de jours avant des travaux ?
    - il faut prévenir combien de jours après un déménagement ?
- question: les espèces sont acceptées pour payer les charges ?
  same:
    - est-ce qu'on peut payer les charges en espèces ?
    - Can the charges be paid in cash?
    - on accepte le paiement des charges en liquide ?
  near:
    - les chèques sont acceptés pour payer les charges ?
    - les espèces sont refusées pour payer les charges ?
    - les espèces ne sont pas acceptées pour payer les charges ?
- question: Hi, what's the maximum height for a van in the car park?
  same:
    - How tall can a van be to fit in the car park?
    - quelle est la hauteur maximale d'une camionnette dans le parking ?
    - max van height in the car park?
  near:
    - Hi, what's the maximum width for a van in the car park?
    - Hi, what's the minimum height for a van in the car park?
    - what's the maximum speed for a van in the car park?
- question: où est le sel pour le verglas ?
  same:
    - en cas de verglas, on trouve le sel où ?
    - où est rangé le sel de déneigement ?
    - Where is the salt for ice kept?
  near:
    - où est la pelle pour le verglas ?
    - qui met le sel pour le verglas ?
    - combien coûte le sel pour le verglas ?
- question: how many days of holiday do new drivers get
  same:
    - What is the holiday allowance for a new driver?
    - combien de jours de congé pour les nouveaux chauffeurs ?
    - "new drivers: how many vacation days?"
  near:
    - how many days of holiday do new mechanics get
    - how many days of training do new drivers get
    - how many days of holiday do senior drivers get
- question: quel délai pour déclarer un vol à l'assurance ?
  same:
    - on a combien de temps pour signaler un vol à l'assureur ?
    - How long do we have to report a theft to the insurer?
    - "déclaration de vol à l'assurance : sous quel délai ?"
  near:
    - quel délai pour déclarer un incendie à l'assurance ?
    - quel délai pour déclarer un vol à la police ?
    - quels papiers pour déclarer un vol à l'assurance ?
- question: c qui l'architecte du chantier de Belleville
  same:
    - Qui est l'architecte pour le chantier de Belleville ?
    - Who is the architect on the Belleville site?
    - nom de l'architecte du chantier belleville stp
  near:
    - c qui l'architecte du chantier de Montreuil
    - c qui le maçon du chantier de Belleville
    - c qui l'architecte du chantier
- question: what's the wifi password for guests?
  same:
    - guest wifi password please
    - quel est le mot de passe du wifi pour les invités ?
    - Which password do visitors use for the wifi?
  near:
    - what's the wifi password for staff?
    - what's the wifi name for guests?
    - what's the door code for guests?
- question: ça coûte combien une mise en demeure ?
  same:
    - quel est le tarif d'une mise en demeure ?
    - on facture combien la mise en demeure
    - prix d'une mise en demeure ?
  near:
    - ça coûte combien une relance ?
    - on envoie quand une mise en demeure ?
    - ça coûte combien une mise en service ?
- question: When do the roof works start?
  same:
    - What is the start date of the work on the roof?
    - quand commencent les travaux de toiture ?
    - when does work on the roof begin
  near:
    - When do the roof works end?
    - When do the garden works start?
    - When were the roof works voted?
- question: est-ce que les chiens sont autorisés dans les bureaux ?
  same:
    - on a le droit d'amener son chien au bureau ?
    - Are dogs allowed in the office?
    - les chiens sont-ils permis dans les bureaux
  near:
    - est-ce que les chats sont autorisés dans les bureaux ?
    - est-ce que les chiens sont interdits dans les bureaux ?
    - est-ce que les chiens sont autorisés dans la cantine ?
- question: how do I add a user to the alarm panel
  same:
    - What are the steps to add a new user on the alarm panel?
    - comment ajouter un utilisateur sur la centrale d'alarme ?
  near:
    - how do I remove a user from the alarm panel
    - how do I add a sensor to the alarm panel
    - who can add a user to the alarm panel
- question: les notes de frais c'est à rendre pour quand ?
  same:
    - quelle est la date limite pour rendre les notes de frais ?
    - When are expense claims due?
    - il faut remettre les notes de frais quand ?
  near:
    - les notes de frais c'est à rendre à qui ?
    - les feuilles d'heures c'est à rendre pour quand ?
    - les notes de frais c'est remboursé quand ?
- question: what do we charge a customer for a late return?
  same:
    - How much is the fee for returning late?
    - combien facture-t-on un retour en retard ?
    - late return charge for customers?
  near:
    - what do we charge a customer for an early return?
    - what do we charge a customer for a late payment?
    - what do we refund a customer for a late delivery?
- question: tous les combien on change le filtre de la VMC ?
  same:
    - à quelle fréquence faut-il remplacer le filtre de la VMC ?
    - How often is the VMC filter replaced?
  near:
    - tous les combien on nettoie le filtre de la VMC ?
    - tous les combien on change le moteur de la VMC ?
    - comment on change le filtre de la VMC ?
- question: total des ventes de casques en mars 2026
  same:
    - en mars 2026, les ventes de casques font combien au total ?
    - total helmet sales in March 2026
    - somme des ventes de casques pour mars 2026
  near:
    - moyenne des ventes de casques en mars 2026
    - total des achats de casques en mars 2026
    - total des ventes de gants en mars 2026
    - nombre de ventes de casques en mars 2026
- question: which customer ordered the most this year?
  same:
    - Who is the customer with the most orders this year?
    - quel client a le plus commandé cette année ?
  near:
    - which customer ordered the least this year?
    - which supplier delivered the most this year?
    - which customer paid the most this year?
- question: on a combien de commandes en retard ?
  same:
    - nombre de commandes en retard ?
    - How many orders are late?
    - combien y a-t-il de commandes en retard
  near:
    - on a combien de commandes annulées ?
    - on a combien de factures en retard ?
    - quel est le montant des commandes en retard ?
    - quelles sont les commandes en retard ?
- question: how much did we spend on diesel for the Leeds depot?
  same:
    - total diesel spending at the Leeds depot
    - combien a-t-on dépensé en diesel pour le dépôt de Leeds ?
    - What has diesel cost us at the Leeds depot?
  near:
    - how much did we spend on tyres for the Leeds depot?
    - how many litres of diesel for the Leeds depot?
    - how much did we spend on diesel per month for the Leeds depot?
- question: "Hello, a member lost his locker key, what does he owe us?"
  same:
    - How much is a lost locker key?
    - combien doit un membre qui a perdu la clé de son casier ?
    - what's the charge when a member loses a locker key
  near:
    - Hello, a member lost his card, what does he owe us?
    - Hello, a member lost his locker key, who has the spare?
    - a member broke his locker, what does he owe us?
- question: quel préavis pour résilier le contrat de ménage ?
  same:
    - pour mettre fin au contrat de ménage, il faut quel préavis ?
    - What notice is needed to terminate the cleaning contract?
    - préavis de résiliation du contrat de nettoyage ?
  near:
    - quel préavis pour résilier le contrat d'ascenseur ?
    - quel préavis pour renouveler le contrat de ménage ?
    - quelle pénalité pour résilier le contrat de ménage ?
- question: can a tenant sublet the parking space?
  same:
    - Is a tenant allowed to sublet their parking space?
    - un locataire peut-il sous-louer sa place de parking ?
  near:
    - can an owner sublet the parking space?
    - can a tenant sublet the flat?
    - must a tenant insure the parking space?
- question: la livraison est gratuite à partir de combien ?
  same:
    - à partir de quel montant la livraison est-elle offerte ?
    - From what amount is delivery free?
  near:
    - la livraison express est gratuite à partir de combien ?
    - la livraison coûte combien ?
    - le retour est gratuit à partir de combien ?
- question: what temperature should the fridge be at night
  same:
    - At night what should the fridge's temperature be?
    - quelle température pour le frigo la nuit ?
  near:
    - what temperature should the freezer be at night
    - what temperature should the fridge be during the day
    - what temperature should the office be at night
- question: qui signe les devis quand le directeur est absent ?
  same:
    - en l'absence du directeur, les devis sont signés par qui ?
    - Who signs quotes when the director is away?
  near:
    - qui signe les chèques quand le directeur est absent ?
    - qui signe les devis quand le comptable est absent ?
    - qui signe les devis quand le directeur est présent ?
    - qui prépare les devis quand le directeur est absent ?
- question: what does the red light on the charger mean
  same:
    - The charger shows a red light. What does that mean?
    - que signifie le voyant rouge du chargeur ?
    - meaning of the charger's red light?
  near:
    - what does the green light on the charger mean
    - what does the red light on the printer mean
    - what does the flashing red light on the charger mean
- question: c'est quoi le numéro du plombier ?
  same:
    - tu as le téléphone du plombier ?
    - What's the plumber's phone number?
    - numéro de téléphone du plombier svp
  near:
    - c'est quoi le numéro de l'électricien ?
    - c'est quoi l'adresse du plombier ?
    - c'est quoi le nom du plombier ?
- question: How much is overtime paid on Sundays?
  same:
    - What's the Sunday overtime rate?
    - combien sont payées les heures supplémentaires le dimanche ?
  near:
    - How much is overtime paid on Saturdays?
    - How much is overtime paid?
    - Is overtime compulsory on Sundays?
- question: prix HT d'une révision complète ?
  same:
    - une révision complète coûte combien hors taxes ?
    - How much is a full service before VAT?
  near:
    - prix TTC d'une révision complète ?
    - prix HT d'une révision simple ?
    - durée d'une révision complète ?
