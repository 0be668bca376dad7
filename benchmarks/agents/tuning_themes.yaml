# Two made-up themes that hold only documents and a table, with model-labelled cases to tune on.
camping:
  - file: benchmarks/agents/themes/camping/cases.yaml
makerspace:
  - file: benchmarks/agents/themes/makerspace/cases.yaml
