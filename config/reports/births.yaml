title: Maternal Risk Factors for Low Birth Weight
dataset: births
analyses:
  main:
    type: logistic
    outcome: low
    event: low
    predictors: [lwt, smoke, ht]
    control: [age]
    crude: true
