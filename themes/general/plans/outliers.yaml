# The router's reader fills the slots.
description: Find the values of a series that are too far from its trend.
kind: direct
slots:
  values: {type: numbers}
  threshold: {type: number, optional: true, description: In standard deviations of the residuals}
examples:
  fr:
    - Parmi mes relevés 10, 11, 12, 95, 14, 15, lesquels semblent faux ?
    - Quelles mesures détonnent dans cette série de pesées ?
    - Repère les points anormaux de la série et dis-moi où ils sont
    - Une erreur de saisie s'est-elle glissée dans 52, 54, 530, 55, 57 ?
    - Y a-t-il des mois aberrants dans les ventes ?
  en:
    - Among my readings 10, 11, 12, 95, 14, 15, which ones look wrong?
    - Which measurements stand out in this series of weights?
    - Spot the abnormal points of the series and tell me where they are
    - Has a typing error crept into 52, 54, 530, 55, 57?
    - Are any months anomalous in the sales?
keywords: [valeur aberrante, valeurs aberrantes, outlier, outliers]
steps:
  - {id: found, tool: stats_alert_tool, with: {values: "{values}", threshold: "{threshold}"}}
answer:
  - unless: "{found.outliers}"
    fr: "Aucune valeur aberrante : toutes suivent la tendance."
    en: "No outlier: every value follows the trend."
  - when: "{found.outliers.1?}"
    fr: "Valeurs aberrantes : {found.outliers.*.value}."
    en: "Outliers: {found.outliers.*.value}."
  - fr: "Valeur aberrante : {found.outliers.*.value}."
    en: "Outlier: {found.outliers.*.value}."
notes:
  - fr: "Série lue : {values:short}."
    en: "Series as read: {values:short}."
  - when: "{threshold}"
    fr: "Seuil, en écarts types : {threshold}."
    en: "Threshold, in standard deviations: {threshold}."
answer_format: chart
tools: [stats_alert_tool, stats_tool]
tests:
  match: ["Are there outliers in 10, 11, 12, 13, 90, 15?", Valeurs aberrantes dans 5 ; 6 ; 7 ; 80 ; 9 ; 10]
  reject: ["Who wrote War and Peace?"]
