title: Education, Income, and Occupational Prestige
dataset: duncan
analyses:
  overview:
    type: correlation
    variables: [education, income, prestige]
  main:
    type: regression
    outcome: prestige
    predictors: [education, income]
