# These cases are model-labelled and blind: a model wrote them and their theme from the manual alone,
# without reading the assistant's code or seeing any of its answers. Each joins two sources or more.
# The services' replies are in services.json. A yes/no case wants the verdict's word, and not its opposite.
format: 1
cases:
  # A figure
  - id: tank-room
    category: chain
    question: Il reste combien de litres de place dans le tank A ?
    number: 1730
    language: fr
  - id: tank-yield
    category: chain
    question: si je passe tout le lait du tank B en bleu ça fait combien de kg de fromage
    number: 223.2
    tolerance: 0.25
    language: fr
  - id: tank-rennet
    category: chain
    question: How much rennet if I make tomme with everything that's in tank C?
    number: 177.6
    language: en
  - id: vat-rennet
    category: chain
    question: Dose de présure pour la cuve en cuivre pleine, en Velmont ?
    number: 432
    language: fr
  - id: customer-fee
    category: chain
    question: What do we charge to deliver to Épicerie Valdrenne?
    number: 41.1
    language: en
  - id: wheel-brining
    category: chain
    question: une meule de Velmont, je la laisse combien d'heures en saumure ?
    number: 52
    language: fr
  - id: brine-salt
    category: chain
    question: Combien de kg de sel à rajouter dans la saumure pour revenir à la consigne ?
    number: 22.1
    language: fr
  - id: cellar-excess
    category: chain
    question: cellar 2 feels warm, how many degrees over its max is it?
    number: 1.7
    language: en
  - id: cellar-humidity-gap
    category: chain
    question: Il manque combien de points d'humidité en cave 3 pour être au minimum ?
    number: 8
    language: fr
  - id: stock-value
    category: chain
    question: What's our tomme stock worth at wholesale price, before VAT?
    number: 3767.5
    language: en
  - id: stock-shortfall
    category: chain
    question: how many bleus are we short of the safety stock
    number: 12
    language: en
  - id: order-crates
    category: chain
    question: Faut combien de caisses pour la commande 5111 ?
    number: 9
    language: fr
  - id: order-weight
    category: chain
    question: How many kilos of cheese is order 5109?
    number: 288
    language: en
  - id: order-fee
    category: chain
    question: Frais de livraison HT pour la commande 5107 ?
    number: 20.7
    language: fr
  - id: order-total
    category: chain
    question: Total for order 5110 with delivery, ex VAT please
    number: 439.9
    language: en
  - id: farm-pay
    category: chain
    question: Ça fait combien en euros HT, tout le lait collecté chez Chantegrive ?
    number: 3179.8
    language: fr
  - id: farm-contract
    category: chain
    question: How many more litres does Roc-Mazel have to supply to reach its monthly contract volume for June 2026?
    number: 9305
    language: en
  - id: batch-rennet
    category: chain
    question: Il fallait combien de présure pour le lot L214 ?
    number: 396
    language: fr
  - id: batch-ripened
    category: chain
    question: What will batch L207 weigh once it's ripened?
    number: 181.9
    tolerance: 0.15
    language: en
  - id: batch-boards
    category: chain
    question: boards needed to shelve batch L209?
    number: 14
    language: en
  - id: tank-after-batch
    category: chain
    question: Si je refais un lot avec autant de lait que le L211 en tirant sur le tank A, il restera combien de litres dedans ?
    number: 1120
    language: fr
  - id: tank-pieces
    category: chain
    question: How many palets could we get out of the milk in tank C right now?
    number: 555
    language: en

  # Yes or no
  - id: tank-usable
    category: chain
    question: on peut fabriquer avec le lait du tank B là, oui ou non ?
    contains: ["non"]
    excludes: ["oui"]
    abstains: false
    language: fr
  - id: cellar-humid-enough
    category: chain
    question: Is cellar 1 humid enough at the moment? yes or no
    contains: ["yes"]
    excludes: ["no"]
    abstains: false
    language: en
  - id: tank-fills-vat
    category: chain
    question: Y a assez de lait dans le tank A pour remplir la cuve en cuivre ? Oui ou non
    contains: ["oui"]
    excludes: ["non"]
    abstains: false
    language: fr
  - id: tank-takes-pickup
    category: chain
    question: Would another pickup the size of Roc-Mazel's on 9 June 2026 fit in tank B on top of what's there now, yes or no?
    contains: ["no"]
    excludes: ["yes"]
    abstains: false
    language: en
  - id: order-keeps-safety-stock
    category: chain
    question: Si on sort la commande 5110 du stock, on reste au-dessus du stock de sécurité, oui ou non ?
    contains: ["non"]
    excludes: ["oui"]
    abstains: false
    language: fr

  # A figure is missing
  - id: missing-distance
    category: chain
    question: Delivery fee to Le Comptoir d'Ysembre?
    abstains: true
  - id: missing-whey-level
    category: chain
    question: Il reste combien de place dans la citerne à petit-lait ?
    abstains: true
  - id: missing-salt-price
    category: chain
    question: What will the salt cost us to bring the brine back up to target?
    abstains: true
