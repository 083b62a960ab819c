title: Income and the Prestige of Canadian Occupations
dataset: prestige
sample: common
analyses:
  steps:
    type: regression
    heading: What Income and Type of Occupation Add to Education
    outcome: prestige
    blocks:
      Education: [education]
      Income: [income]
      Type of occupation: [type]
  moderated:
    type: regression
    heading: The Slope of Income in Each Type of Occupation
    outcome: prestige
    predictors: [income*type]
    control: [education]
