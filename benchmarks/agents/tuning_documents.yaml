# Evenly spaced questions to tune on. None is in another set.
piaf:
  - category: PIAF
    public: piaf/questions.jsonl
    lines: [12, 53, 94, 135, 176, 217, 258, 299, 340, 381, 422, 463, 504, 545, 586, 627, 668, 709, 750, 791,
            832, 873, 914, 955, 996, 1037, 1078, 1119, 1160, 1201, 1242, 1283, 1324, 1365, 1406,
            1447, 1488, 1529, 1570, 1611, 1652, 1693, 1734, 1775, 1816, 1857, 1898, 1939, 1980,
            2021]
xquad:
  - category: XQuAD
    public: xquad/questions.jsonl
    lines: [8, 68, 128, 188, 248, 308, 368, 428, 488, 548, 608]
