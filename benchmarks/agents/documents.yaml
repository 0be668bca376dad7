# 30 evenly spaced questions of each set, none of them tuned on.
piaf:
  - category: PIAF
    public: piaf/questions.jsonl
    lines: [34, 101, 168, 235, 302, 369, 436, 503, 570, 637, 704, 771, 838, 905, 972,
            1039, 1106, 1173, 1240, 1307, 1374, 1441, 1508, 1575, 1642, 1709, 1776, 1843, 1910, 1977]
xquad:
  - category: XQuAD
    public: xquad/questions.jsonl
    lines: [15, 35, 55, 75, 95, 115, 135, 155, 175, 195, 215, 235, 255, 275, 295,
            315, 335, 355, 375, 395, 415, 435, 455, 475, 495, 515, 535, 555, 575, 595]
