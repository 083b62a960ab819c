file: data/media.csv
cases: participants
description: >-
  Each read a news story about an expected shortage of sugar, and was told where in the newspaper it would appear.
source: >-
  Tal-Or, N., Cohen, J., Tsfati, Y., & Gunther, A. C. (2010). Testing causal direction in the influence of presumed
  media influence. *Communication Research, 37*(6), 801–824.
variables:
  cond:
    label: placement
    assigned: true
    levels:
      0: inside-page
      1: front-page
  pmi:
    label: presumed media influence
    unit: points
    description: the mean of two ratings, from 1 to 7, of how much the story would influence other people
    range: [1, 7]
  import:
    label: perceived importance
    unit: points
    description: a rating, from 1 to 7, of the importance of the issue
    range: [1, 7]
  reaction:
    label: intention to buy
    unit: points
    description: the mean of four ratings, from 1 to 7, of the participant’s own likely reaction to the story
    range: [1, 7]
