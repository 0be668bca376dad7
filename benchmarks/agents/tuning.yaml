# Cases to tune on. None is among the 60.
atelier:
  - {file: themes/atelier/cases.yaml}
piaf:
  - {category: document, public: piaf/questions.jsonl, lines: [100, 300, 500, 700, 900, 1100, 1400, 1700]}
xquad:
  - {category: document, public: xquad/questions.jsonl, lines: [70, 170, 270, 370]}
hotpotqa:
  - {category: several steps, public: hotpotqa/questions.jsonl, lines: [3, 13, 23]}
general:
  - {category: several steps, public: mgsm/fr.jsonl, lines: [2, 24]}
  - {category: several steps, public: mgsm/en.jsonl, lines: [4, 33]}
