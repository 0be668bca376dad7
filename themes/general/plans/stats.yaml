# The router's reader fills the slots. `values` may also be a table's column, as "table.column".
description: Descriptive statistics of a series of numbers, with its trend.
kind: direct
slots:
  values: {type: numbers}
  asked:
    type: choice
    values: [all, mean, median, std, variance, min, max, sum, count, slope, intercept]
    default: all
examples:
  fr:
    - Mes notes sont 12, 15, 9 et 17. Quelle est ma moyenne, et sont-elles dispersées ?
    - Compare la médiane et la moyenne de 3 ; 8 ; 8 ; 21 ; 40
    - Nous avons vendu 40 pièces lundi, 44 mardi et 51 mercredi. Quelle est la tendance ?
    - Résume cette série de mesures 7,1 ; 7,3 ; 6,9 ; 7,4 et donne son écart type
    - Quelle est la pente des ventes mensuelles 120, 135, 150, 149 ?
  en:
    - My marks are 12, 15, 9 and 17. What is my average, and how spread out are they?
    - Compare the median and the mean of 3, 8, 8, 21, 40
    - We sold 40 parts on Monday, 44 on Tuesday and 51 on Wednesday. What is the trend?
    - Summarise the measurements 7.1, 7.3, 6.9, 7.4 and give their standard deviation
    - What is the slope of the monthly sales 120, 135, 150, 149?
keywords: [écart type, statistiques descriptives, standard deviation, descriptive statistics]
steps:
  - {id: stats, tool: stats_tool, with: {values: "{values}"}}
answer:
  - when: "{asked}"
    equals: mean
    fr: "Moyenne : {stats.mean:short}."
    en: "Mean: {stats.mean:short}."
  - when: "{asked}"
    equals: median
    fr: "Médiane : {stats.median:short}."
    en: "Median: {stats.median:short}."
  - when: "{asked}"
    equals: std
    fr: "Écart type (échantillon) : {stats.std:short}."
    en: "Standard deviation (sample): {stats.std:short}."
  - when: "{asked}"
    equals: variance
    fr: "Variance (échantillon) : {stats.variance:short}."
    en: "Variance (sample): {stats.variance:short}."
  - when: "{asked}"
    equals: min
    fr: "Minimum : {stats.min}."
    en: "Minimum: {stats.min}."
  - when: "{asked}"
    equals: max
    fr: "Maximum : {stats.max}."
    en: "Maximum: {stats.max}."
  - when: "{asked}"
    equals: sum
    fr: "Somme : {stats.sum}."
    en: "Sum: {stats.sum}."
  - when: "{asked}"
    equals: count
    fr: "Nombre de valeurs : {stats.count}."
    en: "Count: {stats.count}."
  - when: "{asked}"
    equals: slope
    fr: "Pente de la tendance : {stats.slope:short}."
    en: "Slope of the trend: {stats.slope:short}."
  - when: "{asked}"
    equals: intercept
    fr: "Ordonnée à l'origine : {stats.intercept:short}."
    en: "Intercept: {stats.intercept:short}."
  - fr: |
      - Moyenne : {stats.mean:short}
      - Médiane : {stats.median:short}
      - Écart type (échantillon) : {stats.std:short}
      - Variance (échantillon) : {stats.variance:short}
      - Minimum : {stats.min}
      - Maximum : {stats.max}
      - Tendance : pente de {stats.slope:short} par valeur, à partir de {stats.intercept:short}
    en: |
      - Mean: {stats.mean:short}
      - Median: {stats.median:short}
      - Standard deviation (sample): {stats.std:short}
      - Variance (sample): {stats.variance:short}
      - Minimum: {stats.min}
      - Maximum: {stats.max}
      - Trend: a slope of {stats.slope:short} a value, starting from {stats.intercept:short}
notes:
  fr: "Lu : {stats.count} valeurs ({values:short})."
  en: "Read as {stats.count} values ({values:short})."
value: "{stats[asked]?}"
answer_format: stats_descriptives
tools: [stats_tool, calcul_tool, table_tool, rag_search]
tests:
  match: ["Moyenne de 1,5 ; 2,5 ; 4", "What is the median of 3, 9, 4, 7?", Statistiques de 12 ; 15 ; 14 ; 18]
  reject: ["What does serendipity mean?", "Quelle est la capitale de l'Australie ?"]
