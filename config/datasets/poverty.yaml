file: data/poverty.csv
cases: respondents
description: >-
  They took part in the World Values Surveys of 1995–1997 in Australia, Norway, Sweden, and the United States.
source: >-
  Fox, J., & Andersen, R. (2006). Effect displays for multinomial and proportional-odds logit models. *Sociological
  Methodology, 36*, 225–255.
variables:
  poverty:
    label: poverty-relief rating
    description: a judgment of whether the government was doing too little, about the right amount, or too much for people in poverty
    levels:
      Too Little: too little
      About Right: about right
      Too Much: too much
  age:
    unit: years
  gender:
    groups:
      female: women
      male: men
exclude:
  - when: country != "USA"
    reason: were surveyed outside the United States
