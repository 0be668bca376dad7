format: 1
title: General
description: Arithmetic, VAT and statistics, in French and English. Every other theme inherits its tools, plans and prompts.
sample_questions:
  - TVA à 5,5 % sur 1 250,50 € HT
  - What is 30% off 279?
  - Statistiques de 12 ; 15 ; 14 ; 18 ; 21 ; 19
  - Are there outliers in 10, 11, 12, 13, 90, 15?
  - What tools do you have?
