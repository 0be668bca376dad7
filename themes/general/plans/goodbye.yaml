description: Answer a goodbye.
kind: direct
patterns:
  fr: ["[et] (au revoir|à bientôt|à plus [tard]|à demain|bonne (journée|soirée|nuit))"]
  en: ["[and] (goodbye|good bye|bye [bye]|see you [later|soon|tomorrow]|good night|have a (good|nice) (day|evening))"]
answer:
  fr: Au revoir, et à bientôt !
  en: Goodbye, and see you soon!
tests:
  match: ["Au revoir !", Bye]
  reject: ["How do you say goodbye in Italian?"]
