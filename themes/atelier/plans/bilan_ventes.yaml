description: Bilan des ventes mensuelles, avec leur tendance et les mois hors norme.
kind: direct
patterns:
  fr:
    - "[fais|fais moi|montre moi|donne moi] [le|un|les|la] (bilan|statistiques|tendance|évolution) des ventes [mensuelles]"
    - "comment évoluent les ventes"
  en:
    - "[show me|give me] [the|a] [monthly] sales (report|statistics|trend)"
    - "how are [the] sales (doing|trending)"
steps:
  - {id: stats, tool: stats_tool, with: {values: ventes.montant_ht}}
  - {id: ecarts, tool: stats_alert_tool, with: {values: ventes.montant_ht}}
answer:
  fr: >-
    Sur {stats.count} mois, les ventes sont en moyenne de {stats.mean:.0f} € HT par mois,
    de {stats.min} à {stats.max} € HT. Pente de la tendance : {stats.slope:.0f} € par mois.
  en: >-
    Over {stats.count} months, sales average €{stats.mean:.0f} a month before VAT,
    from €{stats.min} to €{stats.max}. Slope of the trend: €{stats.slope:.0f} a month.
notes:
  - when: "{ecarts.outliers}"
    fr: "Hors tendance : {ecarts.outliers.*.label}."
    en: "Off the trend: {ecarts.outliers.*.label}."
value: "{stats.mean}"
answer_format: chart
on_error: react
tests:
  match: ["Bilan des ventes", "Comment évoluent les ventes ?", "Show me the sales statistics"]
  reject: ["Bilan des ventes de 2025", "Pourquoi les ventes évoluent-elles ?", "Show me the sales statistics for repairs"]
