title: Age and Three Personality Traits in Adults
running_head: Age and personality
dataset: personality
length: brief
power: .8
introduction: This reanalysis of public data is an example. The hypotheses are illustrative and are not the original authors’.

hypotheses:
  H1:
    text: older respondents would be more agreeable
    test: traits.pairs.age.agreeableness
    expect: positive
  H2:
    text: older respondents would be less neurotic
    test: traits.pairs.age.neuroticism
    expect: negative

analyses:
  participants:
    type: descriptives
    heading: Respondents by Gender
    variables: [age, education]
    by: gender
    tests: true
  traits:
    type: correlation
    variables: [age, agreeableness, conscientiousness, neuroticism]
