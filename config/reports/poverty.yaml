title: Which Americans Think That the Government Does Too Much for the Poor?
running_head: Views of Poverty Relief
dataset: poverty
analyses:
  main:
    type: ordinal
    outcome: poverty
    predictors: [age, gender]
