# Statistics, then the alert, then the format. The router's reader fills the slots.
description: Tell whether the last value of a series is too far from the trend of those before it.
kind: direct
slots:
  values: {type: numbers}
  threshold: {type: number, optional: true, description: In standard deviations of the residuals}
examples:
  fr:
    - La température était de 20, 21, 20, 22 et ce matin 35. Dois-je m'inquiéter ?
    - Le dernier relevé est-il normal, après 7,1 ; 7,2 ; 7,0 ; 7,1 puis 9,4 ?
    - Faut-il déclencher une alerte sur la dernière mesure de la série ?
    - La dernière valeur s'écarte-t-elle de la tendance des précédentes ?
    - Ma consommation était 310, 305, 320, 315 puis 480 ce mois-ci, est-ce anormal ?
  en:
    - The temperature was 20, 21, 20, 22 and this morning 35. Should I worry?
    - Is the latest reading normal, after 7.1, 7.2, 7.0, 7.1 and now 9.4?
    - Should the last measurement of the series raise an alert?
    - Does the last value stray from the trend of the earlier ones?
    - My usage was 310, 305, 320, 315 and then 480 this month, is that abnormal?
steps:
  - {id: stats, tool: stats_tool, with: {values: "{values}"}}
  - {id: check, tool: alerte_stats_tool, with: {values: "{values}", threshold: "{threshold}"}}
answer:
  - when: "{check.alert}"
    fr: "Alerte : la dernière valeur, {check.last}, s'écarte trop de la tendance, qui annonçait {check.expected:short}."
    en: "Alert: the last value, {check.last}, is too far from the trend, which gave {check.expected:short}."
  - fr: "Pas d'alerte : la dernière valeur, {check.last}, suit la tendance, qui annonçait {check.expected:short}."
    en: "No alert: the last value, {check.last}, follows the trend, which gave {check.expected:short}."
notes:
  - fr: "Lu : {stats.count} valeurs ({values:short}), de moyenne {stats.mean:short} et d'écart type {stats.std:short}."
    en: "Read as {stats.count} values ({values:short}), with mean {stats.mean:short} and standard deviation {stats.std:short}."
  - when: "{threshold}"
    fr: "Seuil, en écarts types : {threshold}."
    en: "Threshold, in standard deviations: {threshold}."
answer_format: chart
tools: [alerte_stats_tool, stats_tool]
tests:
  match: ["Alerte sur 10 ; 11 ; 12 ; 13 ; 40", "Is the last value of 10, 11, 12, 13, 40 abnormal?"]
  reject: ["Set an alert for 7 tomorrow", "Qu'est-ce qu'un lanceur d'alerte ?"]
