format: 1
title: Rowing club
language: en
tools:
  tva_tool: {defaults: {rate: 10}, approval: allow}
limits: {steps: 4}
