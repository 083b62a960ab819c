title: Socioeconomic Status and Achievement Within and Between Schools
running_head: SES and Achievement
dataset: schools
introduction: This reanalysis of public data is an example. The hypotheses are illustrative and are not the original authors’.
hypotheses:
  H1:
    text: achievement would be more strongly related to SES between schools than within them
    test: levels.contextual.SES
    expect: positive
  H2:
    text: achievement would rise less steeply with SES in Catholic schools
    test: sectors.coefficients.SES[within]*Sector[Catholic]
    expect: negative
analyses:
  levels:
    type: multilevel
    outcome: MathAch
    group: School
    predictors: [SES]
    control: [Sex]
    split: [SES]
    random_slopes: [SES]
  sectors:
    like: levels
    predictors: [SES*Sector]
