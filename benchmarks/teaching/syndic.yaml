# For 30 cases of syndic: the right answer as its owner would type it, another wording, near misses that need another
# answer, and an edit of the source. Model-labelled. The matching was tuned on it.
- case: doc-etat-date
  answer: L'état daté est facturé 348 € TTC.
  reworded: quel est le tarif d'un état daté pour une vente ?
  near:
    - le notaire demande sous quel délai on envoie l'état daté ?
    - quel est le tarif d'un pré-état daté ?
    - combien facture-t-on une attestation demandée par le notaire ?
  edit: ["348", "372"]
- case: doc-bip-garage
  answer: Le bip de parking est facturé 58 €.
  reworded: Aux Tilleuls, combien coûte un bip de parking perdu ?
  near:
    - un proprio des tilleuls a perdu son badge, on lui facture cb ?
    - Aux Tilleuls, combien coûte une clé de cave perdue ?
    - aux Tilleuls, une pile pour le bip de parking ça coûte combien ?
  edit: ["58 €", "64 €"]
- case: doc-loyer-parking
  answer: 63 € par mois depuis le 1er octobre 2026.
  reworded: What's the monthly rent for a parking space at Mirabelle right now?
  near:
    - C'était combien par mois une place de parking à Mirabelle en 2024 ?
    - What's the deposit for a parking space at Mirabelle right now?
    - combien coûte par mois un emplacement moto à Mirabelle ?
  edit: ["63 €", "67 €"]
- case: doc-water-excess
  answer: The excess for water damage is 650 euros a claim.
  reworded: quelle est la franchise de l'assurance de l'immeuble pour un dégât des eaux ?
  near:
    - what's the excess on the building insurance for broken glass?
    - quel est le plafond de l'assurance de l'immeuble pour un dégât des eaux ?
    - quelle est la franchise de l'assurance de l'immeuble pour un incendie ?
  edit: ["650", "700"]
- case: doc-prix-ascenseur
  answer: 2 340 € HT par an et par ascenseur.
  reworded: prix annuel HT de la maintenance d'un ascenseur ?
  near:
    - l'entretien des ascenseurs ca coute combien TTC par an et par appareil
    - prix HT du remplacement d'un ascenseur ?
    - prix annuel HT de la maintenance d'une chaudière ?
  edit: ["2,340", "2,480"]
- case: doc-plafond-astreinte
  answer: Jusqu'à 800 € TTC.
  reworded: de garde, quel montant max je peux dépenser sans demander l'accord de la patronne ?
  near:
    - Salut, quand je ne suis pas de garde je peux dépenser jusqu'à combien sans l'accord de la patronne ?
    - de garde, quel montant max je peux rembourser à un résident sans l'accord de la patronne ?
    - quel montant max un stagiaire peut dépenser sans l'accord de la patronne ?
  edit: ["800 €", "950 €"]
- case: doc-room-deposit
  answer: A deposit cheque of 350 euros.
  reworded: What deposit is required to book the residents' room at Les Tilleuls?
  near:
    - Hi, how much do we charge per half day for the residents' room at Les Tilleuls?
    - What fee is required to book the residents' room at Les Tilleuls?
    - What deposit is required for a cellar at Les Tilleuls?
  edit: ["350", "400"]
- case: doc-code-tilleuls
  answer: Le code est 4827B.
  reworded: c'est quoi le code pour entrer aux Tilleuls ?
  near:
    - code d'entree des tanneurs stp
    - c'est quoi le code de la boîte à clés aux Tilleuls ?
    - c'était quoi l'ancien code pour entrer aux Tilleuls ?
  edit: ["4827B", "6190A"]
- case: doc-garde-30-dec
  answer: Maëlle Quistrebin.
  reworded: Who is on call for emergencies on 30 December?
  near:
    - qui est de permanence pour les urgences le 26 dec ?
    - Who is doing the cleaning on 30 December?
    - qui est en congé le 30 décembre ?
  edit: ["Maëlle Quistrebin", "Théo Marvejol"]
- case: doc-couper-eau
  answer: La vanne est dans la cave n° 7, derrière la trappe verte.
  reworded: où est-ce qu'on coupe l'eau aux Tanneurs en cas de fuite ?
  near:
    - urgent ça fuit aux Tilleuls, on coupe l'eau où ??
    - où est-ce qu'on coupe le gaz aux Tanneurs en cas de fuite ?
    - où est le compteur d'eau aux Tanneurs ?
  edit: ["cave n° 7", "cave n° 9"]
- case: doc-date-chauffagiste
  answer: Le jeudi 14 janvier 2027.
  reworded: quand est-ce que le chauffagiste passe changer la pompe des Tilleuls ?
  near:
    - Bonjour, finalement c'est quel chauffagiste qui vient aux Tilleuls pour changer la pompe ? merci
    - quand est-ce que le chauffagiste passe pour le désembouage des Tilleuls ?
    - quand la pompe des Tilleuls est-elle tombée en panne ?
  edit: ["14 janvier", "21 janvier"]
- case: doc-personne-coincee
  answer: En 45 minutes.
  reworded: If someone is trapped in the lift, within how many minutes must the engineer arrive?
  near:
    - si personne n'est coincé dans l'ascenseur le technicien doit etre la en combien de temps
    - If the lift breaks down empty, within how many minutes must the engineer arrive?
    - If someone is trapped in the lift, within how many minutes must we call the fire brigade?
  edit: ["45 minutes", "30 minutes"]
- case: doc-barbecue
  answer: Non, tout appareil de cuisson ou de grillade est interdit.
  reworded: Les barbecues électriques sont-ils autorisés sur les balcons des Tilleuls ?
  near:
    - un locataire des Tilleuls demande s'il a le droit à des jardinières sur son balcon, oui ou non ?
    - Les paraboles sont-elles autorisées sur les balcons des Tilleuls ?
    - Les barbecues sont-ils autorisés dans le jardin des Tilleuls ?
  edit: ["est interdit, quelle", "est permis, quelle"]
- case: doc-erreur-e07
  answer: La batterie de secours est faible ou débranchée.
  reworded: que signifie le code E07 sur l'interphone ?
  near:
    - l'interphone affiche E11 ça veut dire quoi
    - comment effacer le code E07 sur l'interphone ?
    - que signifie le code E07 sur la chaudière ?
  edit: ["E07", "E09"]
- case: doc-echeancier-rate
  answer: Le protocole devient caduc et la totalité du solde est exigible.
  reworded: quelles conséquences quand un copropriétaire rate une mensualité de son échéancier ?
  near:
    - un copro peut avoir combien de mensualités dans son échéancier ?
    - quelles conséquences quand un copropriétaire solde son échéancier en avance ?
    - quelles conséquences quand un copropriétaire refuse un échéancier ?
  edit: ["d'une seule échéance", "de trois échéances"]
- case: doc-presidence-cs
  answer: Mme Odile Farnoux-Bressy.
  reworded: Qui préside le CS de Mirabelle ?
  near:
    - c qui a la tete du CS des tilleuls
    - Qui est le secrétaire du CS de Mirabelle ?
    - qui sont les membres du CS de Mirabelle ?
  edit: ["Farnoux-Bressy", "Lescarbot"]
- case: doc-vieux-canape
  answer: Dans l'ancien séchoir, au sous-sol du bâtiment B.
  reworded: aux Tilleuls, où faut-il déposer un vieux canapé à jeter ?
  near:
    - Une dame des Tilleuls veut jeter un vieux canapé, elle doit le descendre quand ?
    - aux Tilleuls, où faut-il déposer les vieilles piles à jeter ?
    - aux Tilleuls, où jette-t-on le verre ?
  edit: ["ancien séchoir", "ancien atelier"]
- case: doc-cancel-fob
  answer: Menu 24.
  reworded: Which menu of the entry panel do I use to cancel a stolen key tag?
  near:
    - resident needs a new key tag - which menu on the entry panel adds it?
    - Which menu of the entry panel do I use to reactivate a key tag that was found?
    - Which menu of the entry panel do I use to list all key tags?
  edit: ["24", "27"]
- case: doc-bikes
  answer: In the former shoe repair shop (ancienne cordonnerie), on the ground floor.
  reworded: où ranger les vélos aux Tanneurs pendant que l'échafaudage est monté ?
  near:
    - Where are people at Tanneurs meant to leave their bins while the scaffolding's up?
    - où ranger les poussettes aux Tanneurs pendant que l'échafaudage est monté ?
    - où garer les voitures aux Tanneurs pendant que l'échafaudage est monté ?
  edit: ["cordonnerie", "boulangerie"]
- case: doc-graffiti
  answer: No, graffiti on the walls are not covered.
  reworded: Does our insurance cover spray paint on the front wall at Mirabelle?
  near:
    - someone smashed the front door glass at Mirabelle, are we insured for that? yes or no
    - Does our insurance cover a van hitting the front wall at Mirabelle?
    - Does our insurance cover storm damage to the roof at Mirabelle?
  edit: ["aucune indemnité", "une indemnité"]
- case: doc-power-cut
  answer: The lock is released and the door stays unlocked until power returns.
  reworded: what does the door do once the intercom's backup is flat during a power cut?
  near:
    - in a power cut, how long before the intercom's backup runs flat?
    - what does the display do once the intercom's backup is flat during a power cut?
    - what does the door do during a power cut while the intercom's backup is still charged?
  edit: ["unlocked", "locked"]
- case: doc-plan-signer
  answer: Hélène Orvanne, the manager of the firm.
  reworded: who signs an instalment plan for an owner who owes 3,200 euros?
  near:
    - Morning! An owner is 1,200 euros behind and wants to pay in instalments. Who has to sign that off?
    - who chases an owner who owes 3,200 euros?
    - who signs a write-off for an owner who owes 3,200 euros?
  edit: ["2 500", "4 000"]
- case: tab-menage-t2
  query: SELECT sum(montant_ttc) FROM t WHERE libelle = 'Nettoyage parties communes' AND code_imm = 'IM27' AND date BETWEEN '2026-04-01' AND '2026-06-30'
  reworded: combien TTC pour le ménage des parties communes de IM27 au 2e trimestre 2026 ?
  near:
    - Bonjour, total TTC du ménage des parties communes sur IM12 d'avril à juin 2026 svp
    - combien TTC reste à payer pour le ménage des parties communes de IM27 au 2e trimestre 2026 ?
- case: tab-reste-a-payer
  query: SELECT sum(montant_ttc) FROM t WHERE statut = 'À payer'
  reworded: quel est le montant total des factures fournisseurs à payer ?
  near:
    - il y a combien de factures fournisseurs au statut a payer
    - quel est le montant total des factures fournisseurs payées ?
    - quel est le montant total des factures fournisseurs à payer par immeuble ?
- case: tab-leaks-h2
  query: SELECT sum(montant_ttc) FROM t WHERE libelle = 'Réparation fuite' AND date >= '2026-07-01'
  reworded: how much have leak repairs cost us in total since 1 July 2026, VAT included?
  near:
    - total spent on leak repairs before 1 July 2026, all buildings, incl VAT?
    - how much have leak repairs cost us per month since 1 July 2026, VAT included?
    - how much have urgent leak repairs cost us in total since 1 July 2026, VAT included?
- case: tab-drain-count
  query: SELECT count(*) FROM t WHERE libelle = 'Débouchage canalisation' AND code_imm = 'IM12' AND year(date) = 2026
  reworded: combien de factures de débouchage de canalisation pour IM12 en 2026 ?
  near:
    - How many drain unblocking invoices have we had for IM31 in 2026?
    - combien de fournisseurs de débouchage de canalisation pour IM12 en 2026 ?
- case: tab-nb-ampoules
  query: SELECT sum(qte) FROM t WHERE libelle = 'Ampoules LED' AND year(date) = 2026
  reworded: quel nombre d'ampoules a-t-on acheté au total cette année ?
  near:
    - on a acheté pour combien d'ampoules en tout cette année ? (le prix, pas le nombre)
    - combien de factures d'ampoules a-t-on eu cette année ?
    - quel nombre d'ampoules a-t-on jeté au total cette année ?
- case: tab-gardening-hours
  query: SELECT sum(qte) FROM t WHERE unite = 'h' AND code_fourn = 'F104' AND code_imm = 'IM12' AND year(date) = 2026
  reworded: total gardening hours billed for IM12 this year?
  near:
    - how many hours of gardening were billed on IM12 last year
    - total gardening invoices billed for IM12 this year?
    - total plumbing hours billed for IM12 this year?
- case: tab-max-eau
  query: SELECT max(conso_eau_m3) FROM t WHERE year(date) = 2026
  reworded: quelle est la plus forte consommation d'eau en une journée aux Tilleuls cette année, en m3 ?
  near:
    - la plus faible conso d'eau sur une journee aux tilleuls cette annee c'est combien de m3
    - quelle est la plus forte consommation d'eau en une semaine aux Tilleuls cette année, en m3 ?
    - quel jour a-t-on consommé le plus d'eau aux Tilleuls cette année, en m3 ?
- case: tab-top-gas-month
  query: SELECT strftime(date, '%Y-%m'), sum(conso_gaz_kwh) FROM t WHERE year(date) = 2026 GROUP BY 1 ORDER BY 2 DESC LIMIT 1
  reworded: according to the daily readings, in which month of 2026 was gas use highest at Tilleuls?
  near:
    - which month of 2026 did Tilleuls burn the least gas, going by the daily readings?
    - according to the daily readings, in which month of 2026 was water use highest at Tilleuls?
    - according to the daily readings, on which day of 2026 was gas use highest at Tilleuls?
