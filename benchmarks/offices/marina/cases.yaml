# These cases are model-labelled. The services' replies are fixed, in services.json.
# The comment above each case gives its calculation; bare figures come from a document, a row or the question.
format: 1
cases:
  # 12000 - jauge("gazole")
  - id: diesel-room
    category: chain
    question: "how much more diesel could we get in our big tank?"
    number: 7660
  # grutage(7.4)
  - id: grue-albatros
    category: chain
    question: "Ça lui fait combien à M. Morvan, juste le coup de grue pour sortir son bateau ?"
    number: 194.5
  # meteo().rafales_noeuds <= 25
  - id: hoist-wind
    category: chain
    question: "Are we OK to use the hoist with this wind?"
    contains: "no"
  # (240 - boatwatch("Dunlin").fuel_litres) * prix_pompe().gazole_eur
  - id: plein-dunlin
    category: chain
    question: "Dunlin veut compléter son plein, il en a pour combien au prix d'aujourd'hui ?"
    number: 285.2
  # yard_on_shelf("zinc anode") / 6
  - id: anodes-weeks
    category: chain
    question: "At the rate they sell, how many weeks till we're out of zinc anodes?"
    number: 7
  # sonde("seuil") >= 1.9 + 0.4
  - id: seuil-albatros
    category: chain
    question: "Albatros passe le seuil là maintenant, pied de pilote compris ?"
    contains: "oui"
  # yard_job_sheet("Kestrel").hours_done / 26 * 100
  - id: kestrel-percent
    category: chain
    question: "What percentage of the hours Colin quoted have we used up on Kestrel?"
    number: 75
  # borne("B12").index_kwh - 4386
  - id: kwh-b12
    category: chain
    question: "La B12 a bouffé combien de kWh depuis le dernier relevé ?"
    number: 335
  # boatwatch("Marsouin").fuel_litres / 45
  - id: dive-boat-hours
    category: chain
    question: "How many hours can the dive club's boat run on the fuel she's got aboard?"
    number: 7
  # escale(12, 3).total_eur * (1 - 20 / 100)
  - id: escale-salcombe
    category: chain
    question: "J'ai un 12 mètres du yacht-club de Salcombe pour 3 nuits, je lui prends combien avec sa remise ?"
    number: 83.52
  # boatwatch("Belouga").bilge_cm > 12
  - id: belouga-bilge
    category: chain
    question: "Is there enough water in Belouga's bilge that we should be ringing the owner?"
    contains: "yes"
  # 32 - visiteurs().bateaux_presents
  - id: places-visiteurs
    category: chain
    question: "on peut encore caser combien de bateaux au ponton visiteurs ce soir ?"
    number: 9
  # antifouling(42, 2)
  - id: dunlin-paint
    category: chain
    question: "How many litres of antifouling for our standard bottom job on Dunlin?"
    number: 10.5
  # jauge("gazole") / 620
  - id: jours-gazole
    category: chain
    question: "Au rythme où on le vend, on a du gazole pour combien de jours avant que la cuve soit à sec ?"
    number: 7
  # (borne("A3").index_kwh - 2140) * 0.28
  - id: albatros-power
    category: chain
    question: "What's the electricity come to for Albatros since the last reading, in euros?"
    number: 49
  # jauge("sp98") < 1500
  - id: commande-sp98
    category: chain
    question: "Faut appeler le dépôt pour le SP98 ?"
    contains: "non"
  # 250 * (prix_pompe().gazole_eur - 0.12)
  - id: fisherman-diesel
    category: chain
    question: "Pro fisherman at the pump with his card, wants 250 litres of diesel. What does he pay?"
    number: 430
  # yard_job_sheet("Cormoran").hours_done * 58
  - id: mo-cormoran
    category: chain
    question: "On en est à combien d'euros de main-d'œuvre sur Cormoran ?"
    number: 638
  # sonde("chenal") - sonde("seuil")
  - id: channel-sill
    category: chain
    question: "How much deeper is it in the channel than over the sill right now, in metres?"
    number: 1.35
  # jauge("sp98") / 5000 * 100
  - id: pourcent-sp98
    category: chain
    question: "Notre cuve de sans-plomb est pleine à combien, en pourcentage ?"
    number: 37
  # yard_on_shelf("fender") < 12
  - id: fenders-reorder
    category: chain
    question: "do I need to reorder fenders?"
    contains: "no"
  # borne("B5").index_eau_m3 - 88.3
  - id: eau-bateau-habite
    category: chain
    question: "Le bateau habité à l'année, il a tiré combien de m3 d'eau depuis le dernier relevé ?"
    number: 14.5
  # (2500 - pumpout()) / 80
  - id: pumpout-boats
    category: chain
    question: "How many more average boats can pump out before the black water tank's full?"
    number: 12
  # meteo().houle_m <= 1.8
  - id: passeur
    category: chain
    question: "Le passeur peut sortir avec la houle qu'il y a ?"
    contains: "oui"
  # grutage(6.6) + 47
  - id: sirocco-lift-wash
    category: chain
    question: "Sirocco wants lifting out and a pressure wash, nothing else. What's the damage?"
    number: 227.5
  # yard_on_shelf("lifejacket") * 54.5
  - id: valeur-gilets
    category: chain
    question: "Y en a pour combien de lifejackets en rayon, au prix d'achat ?"
    number: 763
  # yard_job_sheet("Cormoran").hours_done > 9
  - id: cormoran-quote
    category: chain
    question: "Have we gone over the hours we quoted for Cormoran?"
    contains: "yes"
  # boatwatch("Korrigan").fuel_litres / 24
  - id: autonomie-securite
    category: chain
    question: "Le bateau de sécu des régates tient combien d'heures avec ce qu'il a dans le réservoir ?"
    number: 4.5
  # (135 - boatwatch("Escapade").fuel_litres) * prix_pompe().sp98_eur
  - id: escapade-fill
    category: chain
    question: "What would it cost to brim Escapade's tank at today's pump price?"
    number: 164.8
  # borne("B5").amperes - borne("B9").amperes
  - id: ecart-b5-b9
    category: chain
    question: "La B5 tire combien d'ampères de plus que la B9 en ce moment ?"
    number: 12.8
  # sonde("darse") - 2.6
  - id: darse-keel
    category: chain
    question: "If we took Fulmar into the darse now, how many metres would she have under her keel?"
    number: 0.6
  # meteo().vent_noeuds <= 16
  - id: optimist
    category: chain
    question: "Les gamins de l'école de voile peuvent sortir, là, vu le vent ?"
    contains: "non"
  # yard_job_sheet("Kestrel").hours_done * 58 + yard_job_sheet("Kestrel").parts_eur
  - id: kestrel-bill
    category: chain
    question: "Where's Kestrel's bill at so far, labour plus parts?"
    number: 1517
  # antifouling(52, 3) * 44
  - id: peinture-fulmar
    category: chain
    question: "Pour passer 3 couches d'antifouling maison sur Fulmar, ça fait combien d'euros rien qu'en peinture ?"
    number: 858
  # 16 - borne("B12").amperes
  - id: b12-breaker
    category: chain
    question: "How many more amps can B12 pull before it hits its breaker's rating?"
    number: 4.5
  # 380 - boatwatch("Fulmar").fuel_litres
  - id: manque-fulmar
    category: chain
    question: "Fulmar vient prendre du gazole à ras bord, il lui en manque combien de litres ?"
    number: 133
