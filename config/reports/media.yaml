title: Presumed Media Influence as a Mediator
dataset: media
introduction: This reanalysis of public data is an example. The hypothesis is illustrative and is not the original authors’.
hypotheses:
  H1:
    text: front-page placement would raise the intention to buy by way of presumed media influence
    test: simple.effects.cond.reaction
    expect: positive
analyses:
  simple:
    type: mediation
    x: cond
    y: reaction
    mediators: [pmi]
  parallel:
    like: simple
    mediators: [pmi, import]
