format: 1
cases:
  - {id: otter, question: Hire the Otter, number: 19.8}
