# Works on measurement. `cited` is the name in the text; `entry` is Markdown.
cronbach1951:
  cited: Cronbach
  year: 1951
  entry: "Cronbach, L. J. (1951). Coefficient alpha and the internal structure of tests. *Psychometrika, 16*(3), 297–334. <https://doi.org/10.1007/BF02310555>"
