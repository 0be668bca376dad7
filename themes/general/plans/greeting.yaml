description: Answer a greeting.
kind: direct
patterns:
  fr:
    - "(bonjour|bonsoir|salut|coucou|bjr|rebonjour) [à (toi|vous|tous)|tout le monde|Aiguillage]"
    - "[bonjour|bonsoir|salut|coucou] ([comment] ça va|comment (vas-tu|allez-vous)|tu vas bien|vous allez bien)"
  en:
    - "(hello|hi|hey|hiya|howdy|greetings|good (morning|afternoon|evening|day)) [there|everyone|all|again|Aiguillage]"
    - "[hello|hi|hey] (how are you [doing] [today]|how is it going)"
answer:
  fr: Bonjour ! Posez-moi votre question, ou demandez-moi quels sont mes outils.
  en: Hello! Ask me your question, or ask which tools I have.
tests:
  match: ["Salut !", Bonjour, "Hello there", "Bonjour, comment ça va ?"]
  reject: ["Bonjour, combien font 2 + 2 ?", "How do you say hello in Spanish?"]
