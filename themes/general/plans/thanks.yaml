description: Answer thanks.
kind: direct
patterns:
  fr:
    - "[super|parfait|génial|très bien|d'accord] (merci [beaucoup|bien|infiniment|à toi|à vous]|je (te|vous) remercie) [pour (ton|votre) (aide|réponse)] [(c'est|ce sera) tout [pour (aujourd'hui|le moment)]]"
  en:
    - "[great|perfect|good|cool] ([many] thanks [a lot]|thank you [(very|so) much]|thx) [for (your|the) (help|answer)] [that('s| is) all [for (today|now)]]"
answer:
  fr: Avec plaisir !
  en: You're welcome!
tests:
  match: ["Merci beaucoup !", "Thanks for your help"]
  reject: ["Merci de calculer 3 fois 4", "Write a thank you note"]
