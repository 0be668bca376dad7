tables:
  batiments-municipaux:
    about: Inventaire des bâtiments municipaux de la Ville de Montréal. Une ligne par bâtiment.
    columns:
      buildingName: nom du bâtiment
      propertyStatus: la Ville est propriétaire, locataire ou copropriétaire
      categoryDescription: catégorie (bâtiment, vacant, excédentaire, installation externe)
      buildingProfile: vocation (sportif, culturel, industriel, administratif)
      usageName: type de bâtiment (aréna, bibliothèque, chalet, piscine)
      boroughName: arrondissement
      buildingConstrYear: année de construction
      builtArea: {means: superficie construite, unit: m²}
      buildingArea: {means: emprise au sol, unit: m²}
      buildingOccupencyArea: {means: superficie occupée, unit: m²}
      floorAmount: nombre d'étages
      basementAmount: nombre de sous-sols
      verticalTransportAmount: nombre d'ascenseurs
    hidden: [buildingid]
  casernes:
    about: Casernes de pompiers de l'agglomération. Une ligne par caserne.
    columns:
      CASERNE: numéro de la caserne
      NO_CIVIQUE: numéro dans la rue
      VILLE: ville de banlieue, vide à Montréal
      DATE_FIN: date de fermeture, vide si elle est ouverte
    hidden: [LATITUDE, LONGITUDE]
  consommation-energetique-plus-2000m2-municipaux-2023:
    about: Énergie consommée et émissions en 2023 des bâtiments municipaux de plus de 2000 m². Une ligne par bâtiment.
    columns:
      Adresse_civique: adresse du bâtiment
      Superficie: {unit: m²}
      Emissions_GES (tCO₂e): émissions de gaz à effet de serre, CO2
      Gaz_naturel: {means: gaz consommé, unit: GJ}
      Electricite (GJ): électricité consommée
      Vapeur: {unit: GJ}
    hidden: [Identifiant Standard Montréal-Divulgation-ID bâtiment]
  equipementcollectifarrvillemarieaout2014:
    about: Équipements collectifs de l'arrondissement Ville-Marie en 2014 (parcs, jardins, centres, musées). Une ligne par équipement.
    columns:
      CATEG: catégorie
      SOUSCATEG: type d'équipement (parcs, piscines, bibliothèques)
      EMPLACEMENT: adresse
      SPECIFIQUE: nom de la rue
    hidden: [ID, MUNID, NO_CIV, GENERIQUE, Bureau, Poste, Latitude, Longitude]
  matieres-residuelles-bilan-massique:
    about: Déchets, recyclage et compost collectés. Une ligne par année, matière et territoire.
    columns:
      matiere: type de déchets
      territoire: arrondissement ou ville ; Ville de Montréal et Agglomération de Montréal sont des totaux
      quantite_generee_donnees_agglo: {means: quantité générée, unit: t}
      quantite_collectee_donnees_agglo: {means: quantité collectée, unit: t}
      taux_recuperation_donnees_agglo: taux de récupération
      ratio_recuperation_donnees_agglo: {means: quantité par habitant, unit: kg}
    hidden: [quantite_generee_donnees_CMM, quantite_collectee_donnees_CMM, taux_recuperation_donnees_CMM, ratio_recuperation_donnees_CMM]
    usually: {territoire: Agglomération de Montréal}
