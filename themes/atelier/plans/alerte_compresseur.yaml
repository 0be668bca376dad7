description: Dit si la dernière pression du compresseur s'écarte des vingt dernières minutes.
kind: direct
patterns:
  fr:
    - "[y a t il] [une] (alerte|anomalie) [de pression] [sur le|du|au] compresseur"
    - "[y a t il] [une] (alerte|anomalie) sur la pression du compresseur"
    - "la pression du compresseur est elle (anormale|inhabituelle)"
  en:
    - "[is there] [an|any] (alert|anomaly) (on|for|with) the compressor [pressure]"
    - "[any] compressor [pressure] (alert|alerts)"
    - "is the compressor pressure (abnormal|unusual)"
steps:
  - {id: serie, tool: capteur_serie, with: {nom: pression}}
  - {id: test, tool: alerte_stats_tool, with: {values: "{serie.values}"}}
answer:
  - when: "{test.alert}"
    fr: "Alerte : le compresseur est à {serie.text}, contre {test.expected:.2f} {serie.unit} attendus."
    en: "Alert: the compressor is at {serie.text}, where {test.expected:.2f} {serie.unit} was expected."
  - fr: "Pas d'alerte : le compresseur est à {serie.text}, pour {test.expected:.2f} {serie.unit} attendus."
    en: "No alert: the compressor is at {serie.text}, where {test.expected:.2f} {serie.unit} was expected."
value: "{serie.value}"
answer_format: chart
tests:
  match: ["Y a-t-il une alerte sur le compresseur ?", "Alerte compresseur ?", "Is there an alert on the compressor?"]
  reject: ["Que faire en cas d'alerte sur le compresseur ?", "How do I purge the compressor?"]
