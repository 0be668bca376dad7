# Two more, written at the same time as those of tuning_themes.yaml. Never tune on them.
conservatoire:
  - file: benchmarks/agents/themes/conservatoire/cases.yaml
kennels:
  - file: benchmarks/agents/themes/kennels/cases.yaml
