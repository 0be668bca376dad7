tables:
  Suivi chantiers paysage:
    about: Landscaping jobs (chantiers). One row is one job.
    columns:
      Prestation: kind of work
      Chef d'équipe: team leader, foreman
      Heures prévues: planned hours
      Heures réalisées: hours worked
      Montant HT: {means: price of the job, unit: €}
      État: {means: status, codes: {Terminé: finished, En cours: in progress, Suspendu: on hold}}
  Trade accounts (current):
    about: Trade customers (clients). One row is one customer.
    columns:
      Type: kind of customer
      Terms (days): payment terms, délai de paiement
      Account manager: commercial
      On stop: account blocked, compte bloqué
  registre pertes 2026:
    about: Plants lost (pertes). One row is one loss.
    columns:
      Nb plants: number of plants lost
      Cause: {codes: {Gel: frost, Oïdium: mildew, Pourriture racinaire: root rot, Casse: breakage, Limaces: slugs, Sécheresse: drought}}
      Coût (€): cost of the loss
      Constaté par: who reported it
  sales_orders_2026:
    about: Plant sales (commandes, ventes). One row is one order.
    columns:
      Qty: number of plants sold
      Discount %: remise
      Net Value EUR: sales value, chiffre d'affaires
      Dispatch: delivery method, mode de livraison
      Status: {codes: {Paid: payée, Invoiced: facturée mais impayée, Cancelled: annulée}}
  stock végétaux déc 2026:
    about: Plants in stock. One row is one variety.
    columns:
      Désignation: plant name
      Famille: kind of plant
      Contenant: pot size
      PU HT: {means: unit price, unit: €}
      Qté en stock: quantity in stock
      Seuil mini: reorder level
      Emplacement: location
      Fournisseur: supplier
