# Model-labelled questions on offices/syndic: informal, in other words than the documents, and most in the other language.
# Each is followed by words of the passage that answers it.
"how much do we get per flat a year for day to day managing?": 204 €
"board wants a third meeting this year, what do we bill them": 172,00
"what's the fee when we send a recorded letter to someone who hasn't paid": 42,00
"can i get the maintenance log printed out, does it cost anything": 24,00
"how fast do we have to get the sale paperwork over to the notary": huit jours ouvrés
"when does the scaffolding go up at tanneurs": 8 mars 2027
"what day is the weekly site meeting for the tanneurs works": mercredi
"did the council chip in for the facade job? how much": subvention
"who's the architect on tanneurs": Vaudrelle
"excess on a break-in?": 400 €
"how long have we got to tell the broker about a burglary": deux jours ouvrés
"at what amount do the insurers send a loss adjuster": 2 400
"owner wants to pay in cash at the desk, ok?": espèces
"max number of instalments we can give someone in arrears": dix mensualités
"when does an unpaid account go to the solicitor": 1 800
"a tenant is asking if his landlord is behind on charges, can i tell him": jamais communiquée
"did mirabelle vote for the EV chargers": bornes
"how long do owners have to challenge an AGM decision": deux mois
"who got the mirabelle roof job": Corvelle
"will there be hot water at tilleuls on the day of the boiler work": eau chaude
"what temp is the heating set to at night": 17 °C
"can a resident drill on saturday afternoon": percement
"how much notice does the caretaker need before someone moves in": douze jours
"what do we charge for fly tipping in the common areas": 95 €
"how many people fit in the party room": 19 personnes
"which plumber do i ring over xmas": Vissac
"where's the grit if it gets icy": verglas
"mileage rate for expenses?": 0,52
"where do we keep the spare keys": armoire grise
"will a 2m van fit in the mirabelle car park": 1,85 m
"how much notice to give up a parking spot": six semaines
"is the caretaker around between xmas and new year": Dacorta
"l'ascensoriste doit passer tous les combien pour l'entretien": five weeks
"on veut résilier le contrat ascenseur, faut prévenir combien de temps avant": four months
"ascenseur en rade sans personne dedans, ils ont cb de temps pour venir": six working hours
"un gamin a fait tomber ses clés dans la cage, ça coûte cb de les récupérer": EUR 65
"on a droit à un geste si l'ascenseur reste en panne une semaine ?": EUR 35
"le miroir de la cabine est cassé, c'est compris dans le contrat ?": mirrors
"c'est qui notre commerciale chez halbrook": Wrexcombe
"combien de badges max on peut mettre dans la platine de rue": 750 fobs
"j'ai tapé 5 fois le mauvais code admin, c'est bloqué pour combien de temps": 15 minutes
"comment on change un nom sur l'interphone": menu 40
"faut changer la pile de l'interphone tous les combien": three years
"on peut passer le karcher sur la platine ?": pressure washers
"l'historique des passages est gardé combien de jours": 60 days
"un voisin fait la fête, c'est jusqu'à quelle heure le boucan autorisé": 22 h et 7 h
"il peut faire sécher ses fringues sur le balcon ?": Le linge
"une vitre du hall est pétée, il reste cb à notre charge": 180 €
"le gars a pas payé sa place depuis 2 mois on fait quoi": deux termes
"il a le droit de prêter sa place à un pote ?": sous-location
"les gens de tanneurs doivent sortir les sous quand pour la façade": 1er février 2027
"on relance au bout de combien de jours quand ça paye pas": quinzième jour
"je file les chèques à qui": Pouvreuil
"on rouvre quand après les fêtes": 4 janvier
